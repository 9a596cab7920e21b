"""What users type and store: rule options, positions, notation, records and configs."""
