"""Errors that a user can act on. Each message names the cause and, where there is one, the fix."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class IvekitError(Exception):
    """Base of every error that ivekit raises on purpose."""


class InputError(IvekitError):
    """Bad usage or input. The command line exits with 2."""


class ModelError(InputError):
    """A model can't be loaded or reached, so no item could succeed."""


class UnreadableVideo(IvekitError):
    """A file that is empty, cut short, corrupt or not a video."""


class OverLimit(UnreadableVideo):
    """A video that is larger or longer than the limits allow."""


class UnreachableVideo(IvekitError):
    """A video that this machine can't read just now, which says nothing about the file."""


def unreachable_reason(error: OSError) -> str:
    """For a row that failed. A full disk would fail every other row too, so it is raised."""
    if error.errno in NO_ROOM:
        raise error
    cause = str(error.strerror or error).lower()
    return f"{error.filename}: {cause}" if error.filename else cause


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or all of them."""
    choices = list(known)
    nearest = get_close_matches(word, choices, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."


def explain(error: "ValidationError") -> str:
    """A validation error on one line, each problem with its place."""
    problems = []
    for problem in error.errors()[:3]:
        place = ".".join(str(part) for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
