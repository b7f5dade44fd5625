"""Blind pairwise studies."""
