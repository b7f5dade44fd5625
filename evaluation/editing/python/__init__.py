"""Editors that are Python classes or functions. Each worker keeps one loaded, in a process of its own."""
