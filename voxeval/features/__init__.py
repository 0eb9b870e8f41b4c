"""From audio to numbers: frame features, clip summaries and their cache."""
