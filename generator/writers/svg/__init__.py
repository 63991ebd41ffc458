"""Figures as SVG that needs no page and no style sheet: what a reader downloads, and what becomes a PDF."""
