"""Running the command line in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest
from ivekit.cli.main import main


class Ended(NamedTuple):
    code: int
    out: str
    err: str


def ivekit(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return Ended(ended.value.code or 0, out.getvalue(), err.getvalue())
