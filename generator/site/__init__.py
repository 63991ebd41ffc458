"""The site around the pages: starting, building and serving it."""
