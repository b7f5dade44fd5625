"""Running an editor on every case: one in Python, the user's command, or a baseline. Start at `run.py`."""
