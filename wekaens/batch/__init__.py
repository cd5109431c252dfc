"""Batch jobs: the job file, its plan of tasks, and running them."""
