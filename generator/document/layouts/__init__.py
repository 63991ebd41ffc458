"""Arranges cells and rows into the data of a figure or table. Nothing here draws."""
