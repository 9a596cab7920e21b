"""Plays games and forks in batches, on threads or Dask workers, with checkpoints."""
