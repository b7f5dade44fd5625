"""What a person can do to a clip or a case, each turned into a decision that can be undone."""
