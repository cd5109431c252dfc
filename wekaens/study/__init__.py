"""Comparing methods: the job, its plan of tasks, running them, and their results."""
