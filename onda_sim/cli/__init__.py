"""The `onda` command."""
