"""Convolutional networks that read a region's magnetic field, at the surface or above it."""
