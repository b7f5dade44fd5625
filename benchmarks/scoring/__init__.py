"""How well the portable scores tell good edits from bad."""
