"""What a vector magnetogram implies: the Lorentz force on it, and the coronal field above it."""
