"""Every use of numba's private parts. tests/jit/test_numba_internals.py has a test for each."""
