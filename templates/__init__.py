"""Jinja templates, CSS, JavaScript and the starter site."""
