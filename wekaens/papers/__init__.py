"""The two papers' experiments, and our results beside theirs."""
