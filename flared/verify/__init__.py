"""Outcomes, scores and baselines."""
