"""Scores, slices, votes and comparisons of any predictions, and the results that hold them."""
