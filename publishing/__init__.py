"""Exporting, importing, checking and publishing datasets."""
