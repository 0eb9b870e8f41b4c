"""How often intervals and tests are right, by simulation."""
