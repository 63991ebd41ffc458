"""Evaluates page.md against a study's results, and makes its snapshot."""
