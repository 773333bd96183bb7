"""The rules that decide on alerts, and their delivery to sinks."""
