"""Turns plain Python into cached machine code with numba. Knows nothing of the game."""
