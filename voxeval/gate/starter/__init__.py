"""``voxeval init``: look at a team's repository, and leave a gate that protects it."""
