"""Reading what an English instruction asks for from its wording."""
