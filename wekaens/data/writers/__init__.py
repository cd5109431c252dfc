"""Writing tables, in the format that the file's ending names."""
