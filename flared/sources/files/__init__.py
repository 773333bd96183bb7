"""Observations from files."""
