"""SQLite: everything received and everything issued."""
