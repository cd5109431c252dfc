"""Forests of 100 trees in a small share of their nodes: python -m benchmarks.distilling"""
