"""Runs the engine in batches, on threads or Dask workers, with checkpoints, and explains failures."""
