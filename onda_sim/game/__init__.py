"""The rules of ONDA. They exist once, here, and run both compiled and as plain Python."""
