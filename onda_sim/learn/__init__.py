"""Fitting: parameters, weights and the playbook."""
