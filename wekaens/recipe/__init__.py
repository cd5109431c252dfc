"""What to fit: the recipe, the pools and their files."""
