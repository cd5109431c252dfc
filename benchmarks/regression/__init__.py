"""Regression on sixteen public data sets: half to tune `auto` on, and half to report."""
