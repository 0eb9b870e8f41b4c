"""Matching audio, and inferring groups."""
