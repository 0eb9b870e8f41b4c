"""Whether what should not matter tells the label."""
