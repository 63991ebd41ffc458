"""page.md, evaluated against a study's results."""
