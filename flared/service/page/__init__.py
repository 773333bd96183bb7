"""The status page, rendered on the server from what holds now."""
