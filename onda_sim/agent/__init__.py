"""The network player as a library: features, evaluation and search."""
