"""What was known at each of a batch of issue times."""
