"""Making a trained ensemble smaller, whether Weka or scikit-learn trained it."""
