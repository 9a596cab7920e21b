"""The release, where every package can import it."""

VERSION = "2.0.0"
