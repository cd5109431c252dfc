"""A fitted model: how it is made, and how it predicts, explains, saves and exports."""
