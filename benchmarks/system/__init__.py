"""What the rows that run all of flared share, and their baselines."""
