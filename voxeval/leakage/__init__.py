"""What ties rows together, and whether any tie crosses a split."""
