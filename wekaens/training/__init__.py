"""Pools of Weka models: training, sweeping, voting and saving."""
