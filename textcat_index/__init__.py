"""A text classifier that is a database."""
