"""Reading text, JSON and YAML as people save them, within the limits, and with errors that name the place."""

import json
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from ..errors import InputError, explain
from .limits import beyond, limit

Model = TypeVar("Model", bound=BaseModel)

_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_MOST_YAML_VALUES = 1_000_000


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        megabytes = path.stat().st_size / 1e6
        if megabytes > limit("text_mb"):
            raise InputError(f"The size of {path} in MB, {megabytes:.3g}, is {beyond('text_mb')}.")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not Unicode text (at byte {error.start}). Save it as UTF-8.") from error


def read_json(path: Path) -> Any:
    return _parse_json(read_text(path), path)


def read_json_records(path: Path) -> list[Any]:
    """The items of a JSON list, or the lines of a JSON Lines file, whatever the file is called."""
    return [record for _, record in placed_json_records(path)]


def placed_json_records(path: Path) -> list[tuple[str, Any]]:
    """The same, each with its place."""
    text = read_text(path)
    if text.lstrip().startswith("["):
        records = enumerate(_parse_json(text, path), 1)
        return [(f"{path}, record {number}", record) for number, record in records]
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    return [(f"{path}, line {number}", _parse_json(line, path, number - 1)) for number, line in lines]


def read_rows(path: Path, model: type[Model]) -> list[Model]:
    """Validated records; a file that isn't there holds none."""
    records = read_json_records(path) if path.exists() else []
    return [parse(model, record, f"{path}, record {number}") for number, record in enumerate(records, 1)]


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), str(path))


def parse_yaml(text: str, place: str) -> Any:
    try:
        _check_yaml_size(text, place)
        return yaml.load(text, _YAML_LOADER)
    except (yaml.YAMLError, ValueError) as error:  # The second for a date such as 2025-13-45.
        raise InputError(f"{place} is not valid YAML: {' '.join(str(error).split())}") from error


def parse(model: type[Model], data: Any, place: str) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{place}: {explain(error)}.") from error
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def _parse_json(text: str, path: Path, lines_before: int = 0) -> Any:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        line = lines_before + error.lineno
        raise InputError(f"{path}, line {line} is not valid JSON: {error.msg}.") from error
    except RecursionError:
        raise _too_deep(str(path)) from None
    except ValueError as error:
        raise InputError(f"{path} holds a number with thousands of digits.") from error
    deepest = limit("depth")
    if text.count("[") + text.count("{") > deepest and _depth(value) > deepest:
        raise _too_deep(str(path))
    return value


def _depth(value: Any) -> int:
    depth = 0
    level = [value]
    while containers := [node for node in level if isinstance(node, dict | list)]:
        depth += 1
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    return depth


def _check_yaml_size(text: str, place: str) -> None:
    """Refuse an oversized document unbuilt: with aliases, a few lines can stand for billions of values."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    values = 0
    for event in yaml.parse(text, _YAML_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = _MOST_YAML_VALUES  # Until it ends, so that it can't hold itself.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > limit("depth"):
            raise _too_deep(place)
        if values > _MOST_YAML_VALUES:
            raise InputError(f"{place} stands for over {_MOST_YAML_VALUES:,} values. Look at its aliases.")


def _too_deep(place: str) -> InputError:
    return InputError(f"The nesting in {place} is {beyond('depth')}.")
