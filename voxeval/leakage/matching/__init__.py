"""Find copies in the audio: fingerprints propose pairs, and the samples confirm them."""
