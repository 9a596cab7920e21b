"""Advice, hints and reviews. It needs no `Lab`."""
