"""What is wrong with a corpus: its recordings, its make-up and its labels."""
