"""Other tools, each run in a venv of its own."""
