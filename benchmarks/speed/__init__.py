"""Speed as ratios, each measured side by side."""
