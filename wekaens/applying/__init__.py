"""Applying a saved model to files: predictions, and exports to plain Weka."""
