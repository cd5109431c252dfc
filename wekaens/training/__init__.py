"""Training a pool: validation, the sweep, the race and the time limit."""
