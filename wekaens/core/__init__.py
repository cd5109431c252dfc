"""The values that travel between layers, and the arithmetic on them."""
