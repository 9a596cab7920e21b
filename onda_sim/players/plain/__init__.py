"""Players in plain Python: functions, classes and models."""
