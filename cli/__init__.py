"""Flags and printing over `ivekit.api`."""
