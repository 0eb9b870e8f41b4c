"""The built-in estimators, the adapter for users' models, and cross-validation."""
