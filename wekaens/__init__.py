"""Selective ensembles on real Weka."""
