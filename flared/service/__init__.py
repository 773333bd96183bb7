"""The daemon: its schedule, HTTP, metrics, logs and systemd."""
