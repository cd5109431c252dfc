"""Every option, declared once. Flags, job keys and Python's arguments come from these fields.

This package imports nothing heavy, since `--help` is made from it.
"""
