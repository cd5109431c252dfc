"""Selectors, one method a file. They see validation predictions only, and need no JVM."""
