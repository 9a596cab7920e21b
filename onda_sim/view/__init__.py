"""The strategy author's API: what a player sees, its cards and moves, and imagined worlds."""
