"""The values that travel between layers: data sets, predictions and combiners."""
