"""Tables in, site out: study file, statistics, pages, releases, checks and the command line."""

__version__ = "0.1.0"
