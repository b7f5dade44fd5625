"""The commands that check a checklist."""

COMMANDS = {}
