"""Labelled magnetograms, for the models that learn from images."""
