"""What each context policy would have sent, step by step."""
