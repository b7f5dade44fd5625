"""What the commands on datasets print."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .printing import say, show_table

if TYPE_CHECKING:
    from ... import api

_LISTED = 5
_STEPS = {
    "major": "a major step: old cases changed or went, so old scores no longer hold",
    "minor": "a minor step: it only adds",
    "patch": "a patch: only the card or descriptions changed",
    "none": "no step: nothing changed",
}


def show_problems(problems: Sequence["api.Problem"], limit: int | None) -> None:
    """Prints at most `limit` problems of each kind, and a table of their numbers."""
    counts: Counter[tuple[str, str]] = Counter()
    for problem in problems:
        kind = (problem.severity, problem.check)
        counts[kind] += 1
        if limit is None or counts[kind] <= limit:
            say(f"{problem.severity.capitalize()}: {problem.text}")
    if counts:
        show_table(["Severity", "Check", "Problems"], [(*kind, count) for kind, count in counts.items()])
    if limit is not None and any(count > limit for count in counts.values()):
        say("`ivekit validate --all` lists every one.")


def show_diff(diff: "api.DiffResult", everything: bool) -> None:
    say(
        f"From {diff.old} to {diff.new}:"
        if diff.old != diff.new
        else f"From the first {diff.old} to the second:"
    )
    cases = {
        "added": diff.added,
        "removed": diff.removed,
        "changed": [f"{name} ({', '.join(parts)})" for name, parts in diff.changed.items()],
        "extended": [f"{name} ({', '.join(parts)})" for name, parts in diff.extended.items()],
        "described": diff.described,
    }
    rows = [
        (kind, count, _listing(cases.get(kind, []), everything))
        for kind, count in diff.counts.items()
        if count or kind in ("added", "removed", "changed")
    ]
    show_table(["Cases", "Count", "Which"], rows)
    if diff.unchecked:
        cases_without = _listing(diff.unchecked, everything)
        say(f"One side lacks a video of {len(diff.unchecked)} cases, so it wasn't compared: {cases_without}")
        if diff.step == "none":
            say("All else is the same. Export or download that side again to be sure.")
            return
    then = f" The next version is {diff.next_version} or above." if diff.next_version else ""
    say(f"This is {_STEPS[diff.step]}.{then}")


def show_publication(result: "api.PublishResult") -> None:
    show_problems(result.warnings, 1)
    if result.diff:
        show_diff(result.diff, everything=False)
    done = "" if result.commit else "to be "
    rows = [
        (f"{done}uploaded", len(result.uploaded), f"{result.uploaded_bytes / 1e6:,.1f} MB"),
        ("already there", result.unchanged_files, ""),
        (f"{done}removed", len(result.removed), _listing(result.removed, everything=False)),
    ]
    show_table(["Files", "Count", ""], rows)
    for note in result.notes:
        say(note)
    name = f"{result.repo}@{result.version}, {'public' if result.public else 'private'}"
    if result.commit:
        say(f"Published {name}: {result.url}")
    else:
        say(f"Dry run: nothing was sent. It would be {name}.")


def _listing(names: Sequence[str], everything: bool) -> str:
    return ", ".join(names if everything or len(names) <= _LISTED else [*names[:_LISTED], "…"])
