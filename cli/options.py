"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_MODELS, _RUNNING = "Models", "Running"

Work = Annotated[Path, Argument(metavar="WORK", help="A work folder.", show_default=False)]
Recipe = Annotated[
    str | None,
    Option("--recipe", metavar="NAME|FILE", help="default, clean, ivebench, coinve, demo, or a YAML file."),
]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one recipe value. May be repeated.")
]
Model = Annotated[
    str | None,
    Option(
        "--model",
        metavar="NAME",
        help="The captioner and writer: local/<hub id or folder>, openai/<name> or gemini/<name>.",
        rich_help_panel=_MODELS,
    ),
]
BaseUrl = Annotated[
    str | None, Option("--base-url", metavar="URL", help="The model's server.", rich_help_panel=_MODELS)
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Tell the requests and tokens it would spend.", rich_help_panel=_MODELS)
]
MaxRequests = Annotated[
    int | None,
    Option(
        "--max-requests", min=0, metavar="N", help="Stop asking after N requests.", rich_help_panel=_MODELS
    ),
]
Workers = Annotated[
    int | None,
    Option(
        "--workers",
        min=1,
        metavar="N",
        help="Worker processes; one a core by default.",
        rich_help_panel=_RUNNING,
    ),
]
Executor = Annotated[
    str, Option("--executor", metavar="NAME", help="Where work runs.", rich_help_panel=_RUNNING)
]
