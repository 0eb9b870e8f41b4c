"""Sound itself: decoding, and synthetic voices."""
