"""JW-Flare: a vision-language model is shown magnetograms, and asked whether they will flare."""
