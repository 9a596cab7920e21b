"""Imports users' files, and knows when they have changed."""

HASH_SEED = "6640"  # see `salt`; it is the one that Dask gives its workers
