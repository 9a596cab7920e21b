"""Reviews of recorded games, and of a strategy's habits."""
