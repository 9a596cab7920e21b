"""Imports users' files, and knows when they have changed."""
