"""Sixteen tables with dates, many labels, skewed amounts and gaps, against AutoGluon."""
