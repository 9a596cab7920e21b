"""Estimates, paired differences and ratings. Pure numbers: nothing here knows the game."""
