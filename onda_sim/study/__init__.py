"""Experiments: configs, run folders, the lab that studies work in, and tuning."""
