"""The garbage collector's pace in processes of our own. torch and transformers bring millions of objects."""

import atexit
import gc


def collect_rarely() -> None:
    """At Python's usual pace, collections take a fifth of importing torch, and two seconds at the exit."""
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
