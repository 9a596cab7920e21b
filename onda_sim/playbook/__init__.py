"""Fits and words advice for people."""
