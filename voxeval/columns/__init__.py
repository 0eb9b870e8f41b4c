"""What a table's columns are called, and how their cells are read. Tasks and readers both build on this."""
