"""Comparing methods: the job, its plan of work, running that, and its results."""
