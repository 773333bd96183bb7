"""Samplers: they choose, or make up, what an estimator is fitted on."""
