"""A report as data, and its drawing as HTML and CSV."""
