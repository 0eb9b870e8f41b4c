"""Questions put to a score: shortcuts and stress tests."""
