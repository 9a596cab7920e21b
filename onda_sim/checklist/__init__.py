"""The card of a few plain sentences: how a reader meets it, and how it is fitted by play."""
