"""Estimators, splits, cross-validation, and the scores of any predictions."""
