"""A simulated Sun, served on loopback as the real services would serve it."""
