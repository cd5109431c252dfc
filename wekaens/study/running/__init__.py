"""Doing what a job asks: its sources, its plan of items, and where they run."""
