"""The checks of ``flared doctor``."""
