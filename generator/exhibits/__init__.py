"""The figures and tables of a page, made from results alone."""
