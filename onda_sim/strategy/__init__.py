"""What a strategy sees, and how strategy files are loaded, compiled and asked."""
