"""Groups, folds and holdouts, and the same as scikit-learn splitters."""
