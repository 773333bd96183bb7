"""For a plugin's own tests: the checks of ``flared plugins check``, and simulated inputs."""

from flared.testing.contract import Finding, assert_plugin_works, check_plugin
from flared.testing.samples import sample_alert, sample_regions, sample_snapshots

__all__ = [
    "Finding",
    "assert_plugin_works",
    "check_plugin",
    "sample_alert",
    "sample_regions",
    "sample_snapshots",
]
