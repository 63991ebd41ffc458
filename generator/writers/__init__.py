"""A document in, text out. Nothing here evaluates a page or computes a statistic."""
