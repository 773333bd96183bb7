"""CNNs side by side, by architecture and by height."""
