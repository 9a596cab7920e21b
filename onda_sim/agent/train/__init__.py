"""Trains the network by self-play."""
