"""Running editors, and scoring what they make."""
