"""Pools and the models chosen from them: fitting, predicting, saving, explaining, exporting."""
