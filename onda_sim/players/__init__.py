"""Gives each strategy the one form that the engine can ask."""
