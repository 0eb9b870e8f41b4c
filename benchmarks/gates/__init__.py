"""What a gate costs, catches and wrongly fails."""
