"""The `Lab`, its questions, and tuning."""
