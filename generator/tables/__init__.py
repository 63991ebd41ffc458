"""A study's sources and SQL in, its tables out."""
