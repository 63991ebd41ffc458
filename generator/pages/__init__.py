"""A study's prose and results in, its page out."""
