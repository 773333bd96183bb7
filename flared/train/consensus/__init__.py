"""Training the consensus model."""
