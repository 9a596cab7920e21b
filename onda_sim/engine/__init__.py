"""Drivers over `step`: playing games out, replaying them to an observer, and stepping them from Python."""
