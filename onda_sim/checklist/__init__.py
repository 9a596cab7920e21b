"""Fits and words a checklist: make a move that fits the first line that any move fits."""
