"""Functions for worker processes, which must be able to import them."""

import os
import time

from ivekit.core.errors import InputError
from ivekit.core.worker import heartbeat


def misbehave(how):
    if how == "hang":
        time.sleep(600)
    if how == "crash":
        os._exit(9)
    if how == "raise":
        raise ValueError("no good")
    if how == "refuse":
        raise InputError("bad input")
    if how == "plod":
        for _ in range(30):
            time.sleep(0.1)
            heartbeat()
    print("noise on stdout")
    return how.upper()
