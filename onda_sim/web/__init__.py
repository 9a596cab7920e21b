"""The practice table that `onda play` serves."""
