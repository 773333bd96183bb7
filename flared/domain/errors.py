"""Failures that a user can act on. The command line prints them without a traceback."""


class FlaredError(Exception):
    """The root of flared's own errors."""


class ConfigError(FlaredError):
    """A setting, recipe or manifest is wrong."""


class DataError(FlaredError):
    """A file or a feed does not hold what it should."""


class StoreError(FlaredError):
    """The state folder or its database cannot be used."""


class ModelError(FlaredError):
    """A model cannot be trained, loaded or run."""
