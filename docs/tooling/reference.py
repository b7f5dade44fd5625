"""Writes the manual's reference pages from the code: `make reference`."""

import dataclasses
import inspect
import re
from collections import defaultdict
from pathlib import Path

from ivekit import api
from ivekit.cli.main import app
from typer.main import get_command

DOCS = Path(__file__).parents[1]
NOTICE = "<!-- Written by docs/tooling/reference.py. Change the code, and run `make reference`. -->"
_SETTING = re.compile(r"(?P<indent> *)(?P<key>\w+):\s*(?P<value>[^#]*?)\s*(?:# (?P<meaning>.*))?")
_LONGEST_SIGNATURE = 100


def pages():
    """The text of each page, by its path."""
    blocks = {"commands.md": _commands(), "recipe-keys.md": _recipe_keys(), "api.md": _api()}
    return {DOCS / "reference" / name: "\n\n".join([NOTICE, *parts]) + "\n" for name, parts in blocks.items()}


def commands(group=None, prefix="ivekit"):
    """Each command with its whole name."""
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def _commands():
    yield "# Commands"
    yield (
        "This page has what `ivekit COMMAND --help` prints. Every command also takes `--plugin`,\n"
        "which loads a [plug-in](../extending.md). The [exit codes](../python.md) are the same for all."
    )
    panels = defaultdict(list)
    for name, command in commands():
        panels[command.rich_help_panel or "Use the reference evaluators' flags"].append((name, command))
    for panel, members in panels.items():
        yield f"## {panel}"
        for name, command in members:
            yield f"### {name}"
            yield _as_text(command.help)
            yield f"```console\n{command.epilog.removeprefix('Example: ')}\n```"
            shown = [
                one for one in command.params if one.name != "plugins" and not getattr(one, "hidden", False)
            ]
            if shown:
                yield _table(["argument or flag", "meaning"], map(_parameter, shown))


def _parameter(parameter):
    words = [parameter.metavar or parameter.name.upper()]
    if parameter.param_type_name == "option":
        flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
        words = [flags] if parameter.is_flag else [flags, *words]
    meaning = _as_text(parameter.help or "")
    if parameter.required:
        meaning += " Required."
    elif parameter.default not in (None, False, "", ()):
        meaning += f" The default is `{parameter.default}`."
    return [f"`{' '.join(words)}`", meaning]


def _recipe_keys():
    yield "# Recipe keys"
    yield (
        "These are the settings of a build, with the values of the `default` recipe.\n"
        "Change one with `--set KEY=VALUE`, or in [a recipe of your own](../recipes.md)."
    )
    text = (DOCS.parent / "recipes/default.yaml").read_text()
    loose = []
    for paragraph in text.split("\n\n")[1:]:
        lines = paragraph.splitlines()
        first, *settings = (_SETTING.fullmatch(line) for line in lines if not line.startswith("#"))
        if not settings:
            loose.append(_setting("", first))
            continue
        yield f"## {first['key']}"
        yield "\n".join(line.removeprefix("# ") for line in lines if line.startswith("#"))
        yield _table(["key", "default", "meaning"], (_setting(f"{first['key']}.", one) for one in settings))
    yield "## Other keys"
    yield _table(["key", "default", "meaning"], loose)


def _setting(section, found):
    assert found["meaning"], f"{section}{found['key']} needs a comment in recipes/default.yaml"
    return [f"`{section}{found['key']}`", f"`{found['value']}`", found["meaning"]]


def _api():
    yield "# The names of ivekit.api"
    yield "[Python API](../python.md) shows how to use these. [Plug-ins](../extending.md) extend some."
    members = {name: getattr(api, name) for name in sorted(api.__all__, key=str.casefold)}
    classes = {name: member for name, member in members.items() if inspect.isclass(member)}
    yield "## Functions"
    for name, function in members.items():
        if name not in classes:
            yield f"### {name}"
            yield _signature(f"api.{name}", function)
            yield _as_text(inspect.getdoc(function) or "")
    yield "## Classes"
    for name, kind in classes.items():
        yield f"### class {name}"
        own_text = kind.__doc__ or ""
        if own_text and not own_text.startswith(f"{name}("):  # A dataclass without one gets its signature.
            yield _as_text(inspect.cleandoc(own_text))
        if fields := _fields(kind):
            yield f"It has {', '.join(f'`{field}`' for field in fields)}."


def _signature(name, function):
    """Without the types, whose spelling differs between versions of Python."""
    signature = inspect.signature(function)
    plain = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    text = f"{name}{signature.replace(parameters=plain, return_annotation=signature.empty)}"
    result = getattr(signature.return_annotation, "__name__", None)
    text += f" -> {result}" if result in api.__all__ else ""
    lines = [""]
    for part in re.split(r"(?<=, )", text):
        if len(lines[-1] + part) > _LONGEST_SIGNATURE:
            lines.append("    ")
        lines[-1] += part
    return "```text\n{}\n```".format("\n".join(line.rstrip() for line in lines))


def _fields(kind):
    stored = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    names = [*(field.name for field in stored), *getattr(kind, "model_fields", ())]
    names += [name for name, member in vars(kind).items() if isinstance(member, property)]
    return [name for name in names if not name.startswith("_")]


def _table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _as_text(text):
    """Outside code, `<name>` would be taken for a tag."""
    return re.sub(r"(`[^`]*`)|<", lambda found: found[1] or "&lt;", text.strip())


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
