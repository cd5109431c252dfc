"""Everything that touches Java. No other package imports jpype or weka."""
