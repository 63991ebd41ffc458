"""A study for a paper: its numbers as macros, its tables as LaTeX and its figures as PDF."""
