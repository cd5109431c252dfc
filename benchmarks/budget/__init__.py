"""Accuracy for each second on ten larger data sets, against AutoGluon."""
