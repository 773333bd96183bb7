"""Fine-tuning JW-Flare."""
