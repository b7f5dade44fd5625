"""What each release stored (see store.py) opens whole."""

import hashlib
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.core.workfolder import WorkFolder
from ivekit.evaluation.runfolder import RunFolder
from support.videos import encode, scene

RELEASES = sorted(Path(__file__).with_name("stored").iterdir())


def _stored(name):
    return [release / name for release in RELEASES if (release / name).exists()]


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def holds(whole, part):
    """Whether all that was stored is there, whatever has been added since."""
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(
            key in whole and holds(whole[key], it) for key, it in part.items()
        )
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == (pytest.approx(part) if isinstance(part, float) else part)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path):
    """A copy with new videos, whose hashes replace those of the ones that were left out."""
    root = shutil.copytree(request.param, tmp_path / "stored")
    manifest = json.loads((root / "dataset/ivekit.json").read_text())
    for seed, clip in enumerate(it for it in rows(root / "work/clips.jsonl") if it["path"]):
        video = encode(
            root / "work" / clip["path"], scene(seed, clip["frames"], (clip["width"], clip["height"]))
        )
        [name] = [name for name in manifest["files"] if clip["id"] in name]
        (root / "dataset" / name).parent.mkdir(exist_ok=True)
        shutil.copy(video, root / "dataset" / name)
        manifest["files"][name] = hashlib.sha256(video.read_bytes()).hexdigest()
    (root / "dataset/ivekit.json").write_text(json.dumps(manifest))
    return root


def test_a_work_folder_opens_and_exports_the_cases_that_it_did(stored, tmp_path):
    work = WorkFolder(stored / "work")
    for name, records in (("clips.jsonl", work.clips()), ("cases.jsonl", work.cases())):
        assert records and holds([it.model_dump() for it in records], rows(work.root / name))
    assert work.recipe().prompts.cases_per_clip == 1
    decisions = [row for path in work.root.glob("decisions.jsonl") for row in rows(path)]
    assert holds([it.model_dump() for it in work.decision_log.read()], decisions)
    exported = api.export(work.root, tmp_path / "again").dataset
    difference = api.diff(stored / "dataset", exported)
    assert not (difference.added or difference.removed or difference.changed or difference.extended)


def test_a_dataset_opens_validates_and_can_be_imported(stored, tmp_path):
    cases = WorkFolder(stored / "work").cases()
    assert [entry.case for entry in open_dataset(stored / "dataset").entries] == cases
    assert [it for it in api.validate(stored / "dataset").problems if it.severity == "error"] == []
    api.import_dataset(stored / "dataset", tmp_path / "imported")
    assert [it.instructions for it in WorkFolder(tmp_path / "imported").cases()] == [
        it.instructions for it in cases
    ]


def test_a_run_gives_the_scores_that_it_gave_and_can_be_compared(stored, tmp_path):
    run = RunFolder(stored / "run")
    assert holds([asdict(it) for it in api.score(run.root).results], run.summary()["results"])
    for name, records in (("answers.jsonl", run.answers()), ("edits.jsonl", run.edits())):
        assert records and holds([it.model_dump() for it in records], rows(run.root / name))
    assert len(api.compare([run.root], tmp_path / "board").leaderboards) == 2


@pytest.mark.parametrize("folder", _stored("reviewed"), ids=lambda path: path.parent.name)
def test_a_fix_and_a_correction_still_apply(folder, tmp_path):
    work = WorkFolder(shutil.copytree(folder, tmp_path / "work"))
    reviewed = work.reviewed()
    first, second = (clip for clip in work.clips() if clip.path)
    fixed = reviewed.clips[first.id].row
    assert (fixed.frames, fixed.width, fixed.fixed_in_review) == (first.frames - 2, first.width - 40, True)
    assert reviewed.clips[second.id].row.caption.summary == "A red kite over a beach."
    stale = [outcome.row.clip_id for outcome in reviewed.cases.values() if outcome.stale]
    assert stale == [second.id]


@pytest.mark.parametrize("folder", _stored("study"), ids=lambda path: path.parent.name)
def test_a_study_keeps_its_votes(folder, tmp_path):
    result = api.study([], shutil.copytree(folder, tmp_path / "study"), serve=False)
    assert (result.pairs, result.raters) == (2, {"rater 1": 1})


def test_a_folder_of_edits_and_its_run_can_be_continued(stored):
    editor = json.loads((stored / "edits/ivekit-edits.json").read_text())["editor"]
    how = {"command": "cp {source} {output}"} if editor == "command" else {"baseline": editor}
    assert len(api.edit(stored / "dataset", stored / "edits", **how).videos) == 2
    result = api.evaluate(stored / "dataset", stored / "edits", stored / "run", metrics="motion_fidelity")
    assert result.results[0].strict.total == pytest.approx(1)


@pytest.mark.parametrize(
    ("marker", "use"),
    [
        ("work/work.json", lambda root: api.export(root / "work", root / "out")),
        ("work/work.json", lambda root: api.curate(root / "dataset", root / "work")),
        ("dataset/ivekit.json", lambda root: api.import_dataset(root / "dataset", root / "out")),
        ("dataset/ivekit.json", lambda root: api.export(root / "work", root / "dataset")),
        ("edits/ivekit-edits.json", lambda root: api.edit(root / "dataset", root / "edits", baseline="copy")),
        ("run/summary.json", lambda root: api.score(root / "run")),
        ("run/summary.json", lambda root: api.compare([root / "run"], root / "out")),
    ],
)
def test_a_newer_format_is_refused_and_left_as_it_is(stored, marker, use):
    newer = json.dumps(json.loads((stored / marker).read_text()) | {"format_version": 99})
    (stored / marker).write_text(newer)
    with pytest.raises(api.InputError, match=r"has format 99, and this ivekit reads up to \d+\. Upgrade"):
        use(stored)
    assert (stored / marker).read_text() == newer and not (stored / "out").exists()
