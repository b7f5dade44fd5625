"""Clips to edit cases and their checklists."""
