"""SeMiner's experiments on X-ray flux."""
