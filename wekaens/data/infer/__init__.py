"""The one pass that decides what a table means, and so makes its schema."""
