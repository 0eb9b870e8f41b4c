"""What links rows together, and whether any link crosses a split."""
