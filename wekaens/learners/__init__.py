"""The kinds of learner that a pool can hold, one a file."""
