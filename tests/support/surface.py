"""The public Python names and command-line flags, one promise a line.

python tests/support/surface.py > tests/promises/surface.txt
"""

import dataclasses
import inspect

from ivekit import api
from ivekit.cli.main import app
from pydantic import BaseModel
from typer.main import get_command

# Of the classes that plug-ins extend or are handed, only these members are promised.
PLUGIN_MEMBERS = {
    "Benchmark": "version title repo revision metadata_files metrics recognizes read edit_names exemption",
    "Cases": "rows to_dataset",
    "LoadedCase": "case id instruction video masks",
    "DatasetFolder": "root",
    "EditJob": "source output instruction case output_frames instructions "
    "seed case_id split category subcategory "
    "source_prompt target_prompt target_phrase target_span width height frames fps",
    "Editor": "version __call__",
    "Entry": "case video",
    "Filter": "version measure objection",
    "Meter": "wants feed reading",
    "Metric": "version floor ceiling dimension method needs_gpu probes score skips",
    "Pair": "edit source",
    "Picture": "position rgb gray",
    "Provider": "version concurrency answer",
    "Watch": "kind",
}


def surface():
    names = [line for name in api.__all__ for line in _of_name(name, getattr(api, name))]
    return sorted([*names, *_of_command("ivekit", get_command(app))])


def _of_name(name, value):
    yield f"api.{name}"
    if name in PLUGIN_MEMBERS:
        yield from _of_members(name, value)
        return
    if name == "Evaluator":
        yield from _of_name(f"{name}.score", value.score)
        yield f"api.{name}.close"
    if not inspect.isclass(value) or dataclasses.is_dataclass(value) or name == "Evaluator":
        for position, parameter in enumerate(inspect.signature(value).parameters.values()):
            place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
            yield f"api.{name}({parameter.name}){place}"
            if parameter.default is not parameter.empty:
                yield f"api.{name}({parameter.name}) = {parameter.default!r}"
    if inspect.isclass(value):
        fields = value.model_fields if issubclass(value, BaseModel) else ()
        members = [it for it, member in vars(value).items() if isinstance(member, property) and it[0] != "_"]
        yield from (f"api.{name}.{member}" for member in (*fields, *members))
        yield from (f"api.{name} is {it.__name__}" for it in value.__mro__[1:] if it.__name__ in api.__all__)


def _of_members(name, value):
    for member in PLUGIN_MEMBERS[name].split():
        if inspect.isfunction(method := getattr(value, member, None)):
            yield f"api.{name}.{member}({', '.join(list(inspect.signature(method).parameters)[1:])})"
        elif hasattr(value, member) or member in getattr(value, "__dataclass_fields__", ()):
            yield f"api.{name}.{member}"


def _of_command(name, command):
    yield name
    arguments = [it for it in command.params if it.param_type_name == "argument"]
    yield from (f"{name} argument {position}" for position in range(len(arguments)))
    for option in (it for it in command.params if it not in arguments):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{name} {flag}{'' if option.is_flag else ' VALUE'}"
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _of_command(f"{name} {word}", subcommand)


if __name__ == "__main__":
    print(*surface(), sep="\n")
