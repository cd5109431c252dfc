"""What every layer uses: errors and messages, arrays, the two votes, seeds and limits."""
