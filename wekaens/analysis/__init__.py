"""Summaries of stored results, significance tests, and the published tables."""
