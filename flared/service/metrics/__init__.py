"""Prometheus metrics, read afresh at each scrape, so that no series outlives its subject."""
