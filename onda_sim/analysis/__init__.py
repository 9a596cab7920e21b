"""Turns sums into estimates, ratings and rules of thumb. Simulates nothing."""
