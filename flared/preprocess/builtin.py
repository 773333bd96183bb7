"""Built-in registrations."""
