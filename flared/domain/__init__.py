"""Flare classes, windows, observations and forecasts: values, with no I/O."""
