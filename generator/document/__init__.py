"""A page as typed data. `evaluation` makes one with `layouts`, and the writers render it."""
