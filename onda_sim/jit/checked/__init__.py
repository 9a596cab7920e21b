"""The checked dialect that users' code is compiled in."""
