"""What a study asks for: its data, methods and protocol."""
