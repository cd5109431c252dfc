"""The files that wekaens writes and reads back. None needs a JVM."""
