"""The `ivekit` command. Commands import `api` only when they run, which keeps `--help` quick."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import NO_ROOM, InputError, IvekitError
from ..core.execution.garbage import collect_rarely
from ..core.io.progress import show_progress
from .commands import (
    audit,
    building,
    cache,
    cleaning,
    comparing,
    datasets,
    demo,
    doctor,
    editing,
    evaluation,
    models,
    plugins,
    review,
)
from .commands.plugins import with_plugin_flag
from .compat import coinve, ivebench
from .examples import example

_INTERRUPTED = 130
_RESUME = "What was finished is kept, and the same command goes on from there."

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS = {
    "Start here": [demo.demo],
    "Build a benchmark": [
        *(building.build, building.curate, building.prompt, building.checklist),
        *(review.review, audit.audit, building.export, cleaning.clean),
    ],
    "Score an editor": [
        editing.edit,
        evaluation.evaluate,
        evaluation.merge,
        evaluation.score,
        comparing.compare,
        comparing.figure,
        comparing.study,
    ],
    "Version and publish": [
        datasets.import_dataset,
        datasets.validate,
        datasets.stats,
        datasets.diff,
        datasets.publish,
    ],
    "Set up": [doctor.doctor, doctor.fetch, models.models, cache.cache, plugins.list_registered],
}
_COMMAND_NAMES = {datasets.import_dataset: "import", plugins.list_registered: "list"}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        _name = _COMMAND_NAMES.get(_command) or _command.__name__
        app.command(_name, rich_help_panel=_panel, epilog=example(_name))(with_plugin_flag(_command))

_compat = typer.Typer(no_args_is_help=True, help="The reference evaluators' own flags and output files.")
for _command in (ivebench.ivebench, ivebench.ivebench_average, coinve.coinve):
    _name = _command.__name__.replace("_", "-")
    _settings = {"allow_extra_args": _command is ivebench.ivebench}
    _compat.command(_name, epilog=example(f"compat {_name}"), context_settings=_settings)(
        with_plugin_flag(_command)
    )
app.add_typer(_compat, name="compat", rich_help_panel="Score an editor")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ivekit {version('ivekit')}")
        raise typer.Exit


@app.callback()
def _ivekit(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
    plugin_names: plugins.Plugins = None,
) -> None:
    """Build benchmarks for instruction-guided video editing, and score editing models on them."""
    plugins.load_plugins(plugin_names)


def main(arguments: list[str] | None = None) -> None:
    collect_rarely()
    if isinstance(sys.stdout, TextIOWrapper):  # A name that the terminal can't show is no reason to stop.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with show_progress(), _ending_as_on_ctrl_c():
            app(arguments, prog_name="ivekit")
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            print(f"\nInterrupted. {_RESUME}", file=sys.stderr)
        raise
    except (IvekitError, OSError) as error:
        print(f"Error: {_message(error)}", file=sys.stderr)
        raise SystemExit(2 if isinstance(error, InputError) else 1) from None


@contextmanager
def _ending_as_on_ctrl_c() -> Iterator[None]:
    """A scheduler that pre-empts a job sends SIGTERM first, which is time enough to save and clean up."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def _message(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    path = Path(str(error.filename).removeprefix("file:")) if error.filename else None
    if error.errno in NO_ROOM:
        where = f" in {path.parent}" if path else ""
        return f"There is no room to write{where} ({error.strerror}). `ivekit cache` can free some. {_RESUME}"
    return f"{path}: {error.strerror}." if path else f"{error.strerror}."
