"""Plain data that every other part shares. It imports nothing heavy."""
