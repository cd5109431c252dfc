"""Doing what a job asks: its sources, its plan of tasks, and where they run."""
