"""Features and whole commands."""
