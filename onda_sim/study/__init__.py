"""The `Lab` and its questions, advice and review, and run folders."""
