"""The functions behind both `import wekaens` and the command line."""
