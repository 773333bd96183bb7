"""Near-real-time SHARP keywords from the Joint Science Operations Center."""
