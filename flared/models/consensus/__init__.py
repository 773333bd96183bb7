"""The official model: flare rates and sizes for each region, and from them for the disk."""
