"""The reference pages are what the code says today, and each command's example is a valid one."""

import runpy
import shlex
from pathlib import Path

import pytest

REFERENCE = runpy.run_path(str(Path(__file__).parents[2] / "docs/tooling/reference.py"))
COMMANDS = dict(REFERENCE["commands"]())


def test_the_pages_are_current():
    outdated = [path.name for path, text in REFERENCE["pages"]().items() if path.read_text() != text]
    assert outdated == [], "Run: make reference"


@pytest.mark.parametrize("name", COMMANDS)
def test_the_example_in_the_help_parses(name):
    command = COMMANDS[name]
    assert command.epilog.startswith(f"Example: {name}")
    context = command.make_context(name, shlex.split(command.epilog.removeprefix(f"Example: {name}")))
    assert context.args == []
