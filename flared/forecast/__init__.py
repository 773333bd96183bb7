"""The live cycle, and replay."""
