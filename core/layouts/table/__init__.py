"""A table of videos and instructions as a dataset."""
