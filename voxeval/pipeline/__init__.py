"""The stages that every command and gate is made of: read, validate, link, predict, score and check."""
