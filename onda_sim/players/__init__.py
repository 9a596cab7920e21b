"""Loads strategies, and gives each the one form that the engine can ask."""
