"""From what the user names as an editor to its maker. Nothing of the editor is imported here."""

import ast
import inspect
import json
import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import cloudpickle
from pydantic_core import to_jsonable_python

from ....core.cache import fingerprint
from ....core.errors import InputError, first_line
from ....core.io.files import sha256_of
from ....core.plugins import find_registered, is_shipped, load_plugin, loaded_plugins, plugin_record
from ..base import Editor, Maker
from ..baselines import BaselineMaker
from .maker import PythonMaker

EditorArguments = Mapping[str, Any] | Sequence[str]


def python_maker(
    editor: str | Callable[..., Any], arguments: EditorArguments, python: str | Path | None
) -> Maker:
    """`editor` is `MODULE:NAME`, `FILE.py:NAME`, a registered name, or a class, function or object."""
    given = _arguments(arguments)
    if isinstance(editor, str) and ":" in editor:
        return _named(editor, given, _interpreter(python))
    if isinstance(editor, Path) or (isinstance(editor, str) and "." in editor):
        raise InputError(f"--editor also needs the name of a class or function, as in {editor}:MyEditor.")
    if python:
        raise InputError("--editor-python needs the editor as MODULE:NAME or FILE.py:NAME.")
    if not isinstance(editor, str):
        return _handed_in(editor, given)
    registered = find_registered(Editor, editor)
    if registered.is_baseline:
        return BaselineMaker.of(registered)
    return PythonMaker(
        name=registered.name,
        settings=_as_settings(given),
        plugin=None if is_shipped(registered) else plugin_record(registered),
        pickled=_pickled(registered),
        arguments=given,
        registered=registered,
    )


def _named(editor: str, arguments: dict[str, Any], python: tuple[str, ...]) -> PythonMaker:
    location, _, attribute = editor.rpartition(":")
    if not (location and all(map(str.isidentifier, attribute.split(".")))):
        raise InputError(f"--editor takes MODULE:NAME or FILE.py:NAME, not '{editor}'.")
    module, code = location, None
    if location.endswith(".py"):
        file = Path(location).expanduser().absolute()
        if not file.is_file():
            raise InputError(f"There is no Python file at {file}.")
        module, location, code = file.stem, str(file), sha256_of(file)
    return PythonMaker(
        name=f"{module}:{attribute}",
        settings=_as_settings(arguments),
        code=code,
        location=location,
        attribute=attribute,
        arguments=arguments,
        python=python,
    )


def _handed_in(editor: Any, arguments: dict[str, Any]) -> PythonMaker:
    if not callable(editor):
        raise InputError("An editor is a class or a function, or an object with __call__(self, job).")
    definition = editor if inspect.isclass(editor) or inspect.isroutine(editor) else type(editor)
    pickled = _pickled(editor)
    return PythonMaker(
        name=f"{definition.__module__}:{definition.__name__}",
        settings=_as_settings(arguments),
        code=sha256(pickled).hexdigest() if definition is not editor else _code_hash(definition),
        pickled=pickled,
        arguments=arguments,
    )


def _code_hash(definition: Any) -> str:
    """Goes by the compiled code, since a notebook's class has no file."""
    members = vars(definition).values() if inspect.isclass(definition) else [definition]
    codes = [member.__code__ for member in members if inspect.isfunction(member)]
    plain = [[value for value in code.co_consts if isinstance(value, str | int | float)] for code in codes]
    return fingerprint([(code.co_code.hex(), code.co_names) for code in codes], plain)


def _as_settings(arguments: dict[str, Any]) -> tuple[Any, ...]:
    """An argument that JSON can't hold stands as its hash."""
    if not arguments:
        return ()
    return (to_jsonable_python(arguments, fallback=lambda value: sha256(_pickled(value)).hexdigest()),)


def _pickled(editor: Any) -> bytes:
    try:
        return cloudpickle.dumps(partial(_load_plugins, loaded_plugins())) + cloudpickle.dumps(editor)
    except Exception as error:
        raise InputError(
            f"The editor can't be sent to a worker ({first_line(error)}). "
            "Hand in its class, which each worker then builds, with editor_args."
        ) from error


def _load_plugins(names: Sequence[str]) -> None:
    for name in names:
        load_plugin(name)


def _arguments(given: EditorArguments) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    arguments = {}
    for pair in [given] if isinstance(given, str) else given:
        key, equals, text = pair.partition("=")
        name = key.strip().replace("-", "_")
        if not (equals and name.isidentifier()):
            raise InputError(f"--editor-arg takes KEY=VALUE, as in steps=30, not '{pair}'.")
        arguments[name] = _value(text)
    return arguments


def _value(text: str) -> Any:
    """A number, a truth value, None or a list, as JSON or Python writes it. All else is text."""
    with suppress(ValueError):
        return json.loads(text)
    return ast.literal_eval(text) if text in ("True", "False", "None") else text


def _interpreter(python: str | Path | None) -> tuple[str, ...]:
    if not python:
        return ()
    words = [str(python)] if Path(python).exists() else shlex.split(str(python))
    program = shutil.which(Path(words[0]).expanduser() if "~" in words[0] else words[0])
    if program is None:
        raise InputError(
            f"--editor-python '{words[0]}' is not a program here. Name one such as env/bin/python."
        )
    return program, *words[1:]
