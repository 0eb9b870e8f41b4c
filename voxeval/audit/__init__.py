"""Audit other teams' work: their metric functions, their evaluation code and their reported numbers."""
