"""Selecting SHARP keywords, by the ensemble of the feature-selection paper."""
