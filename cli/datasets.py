"""The commands that import, check and publish datasets."""

COMMANDS = {}
