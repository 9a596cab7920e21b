"""Plain Python to cached machine code, with numba. It knows no name of the game."""
