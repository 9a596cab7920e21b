"""Run folders, and the pages that are written into them."""
