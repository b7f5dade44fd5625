"""Beside a local judge on one CPU, the main process runs the portable networks too."""

import json

import pytest
from ivekit import api
from ivekit.core.models.vision.dino import Dino
from support.datasets import clip, hub_dataset
from support.standins import tiny_models
from support.videos import encode

pytestmark = pytest.mark.slow


def test_they_score_as_in_a_worker_and_say_where_they_ran(tmp_path, monkeypatch):
    dataset = hub_dataset(tmp_path / "dataset", count=1)
    edit = encode(tmp_path / "edits" / "short_0001.mp4", [frame[..., ::-1] for frame in clip(0)])
    judge = f"local/{tiny_models.smol_vlm(tmp_path / 'judge')}"
    passes_here = []
    run_dino = Dino._run
    monkeypatch.setattr(Dino, "_run", lambda *given: passes_here.append(1) or run_dino(*given))
    monkeypatch.setenv("IVEKIT_DEVICE", "cpu")

    def evaluate(workers):
        monkeypatch.setenv("IVEKIT_CACHE", str(tmp_path / f"cache{workers}"))
        metrics = "semantic_accuracy,subject_consistency,content_fidelity"
        run = tmp_path / f"run{workers}"
        assert not api.evaluate(
            dataset, edit.parent, run, judge=judge, metrics=metrics, workers=workers
        ).failures
        rows = map(json.loads, (run / "scores.jsonl").read_text().splitlines())
        hardware = json.loads((run / "summary.json").read_text())["hardware"]
        return {row["metric"]: row["value"] for row in rows}, hardware["precision"]

    in_workers, their_precision = evaluate(workers=2)
    assert not passes_here
    here, precision = evaluate(workers=1)
    assert passes_here
    assert here == pytest.approx(in_workers, abs=1e-4)
    assert precision == their_precision
    assert "facebook/dinov2-small" in precision
