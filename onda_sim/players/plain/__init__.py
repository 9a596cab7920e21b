"""Players in plain Python: functions, classes and models."""

# Python salts the hashes of texts anew in each process, and with them the order of a set. So the `onda` command and all
# workers run with this one salt, which is the one that Dask gives its own.
HASH_SEED = "6640"
