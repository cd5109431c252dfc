"""The one place where data comes in: decode, parse, check, pick the class."""
