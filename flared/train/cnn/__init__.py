"""Training the CNNs. Only this needs torch."""
