"""One reader for each way in which people keep a table. Cells stay text until their role is known."""
