"""A run's page."""

from ..core.files import write_text
from .runfolder import RunFolder


def write_report(run: RunFolder) -> None:
    write_text(run.report, "<!doctype html><title>Run</title><p>The scores are in summary.json.")
