"""The pages of a site: Markdown for MkDocs, with HTML and SVG inside it."""
