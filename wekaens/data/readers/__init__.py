"""One reader for each format. It finds the columns, and decides nothing about them."""
