"""Teaching a few small trees the answers of a large model. It needs rows, and no labels."""
