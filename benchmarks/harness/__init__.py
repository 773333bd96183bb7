"""What times the rows, and prints their tables."""
