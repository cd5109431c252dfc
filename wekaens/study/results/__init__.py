"""What a run found: its tables, and tests of significance."""
