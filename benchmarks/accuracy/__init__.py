"""Every method on 24 public data sets: half to tune `auto` on, and half to report."""
