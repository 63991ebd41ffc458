"""Frozen versions, and what changed between them."""
