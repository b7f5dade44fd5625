import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from ivekit import api
from ivekit.evaluation.editing.command_template import CommandLine
from support.command import ivekit
from support.datasets import checklist_case, coinve_dataset, ivebench_dataset, prompt
from support.execution.processes import eventually, has_ended
from support.videos import decode

AWKWARD = """Say "hi"; $(touch pwned) `touch pwned` 'now' {output} \\ 雪"""
EDITOR = """
import json, os, shutil, subprocess, sys, time
source, output, *words = sys.argv[1:]
with open(os.path.join(os.path.dirname(__file__), "calls.jsonl"), "a") as calls:
    print(json.dumps(words), file=calls)
if "crash" in words:
    open(output, "w").write("half")
    sys.exit("CUDA out of memory")
if "hang" in words:
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    open(os.path.join(os.path.dirname(__file__), "child"), "w").write(str(child.pid))
    child.wait()
if "gpu" in words:
    open(os.path.join(os.path.dirname(__file__), "on_gpu"), "w").write(str(os.getpid()))
    time.sleep(1.5)
if "junk" in words:
    open(output, "w").write("junk")
elif "nothing" not in words:
    shutil.copy(source, output)
"""


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "editor.py").write_text(EDITOR)
    return f"{shlex.join([sys.executable, '-S', str(tmp_path / 'editor.py')])} {{source}} {{output}}"


def dataset(tmp_path, *texts):
    return ivebench_dataset(
        tmp_path / "my data", [prompt(n, edit_prompt=text) for n, text in enumerate(texts, 1)]
    )


def calls(tmp_path):
    return [json.loads(line) for line in (tmp_path / "calls.jsonl").read_text().splitlines()]


def test_prompts_arrive_as_single_arguments(tmp_path, command):
    template = (
        f"{command} {{instruction}} --goal={{target_prompt}} {{case_id}} {{width}}x{{height}} {{{{fps}}}}"
    )
    result = api.edit(dataset(tmp_path, AWKWARD), "out", command=template)
    assert calls(tmp_path) == [[AWKWARD, "--goal=Grey discs.", "short_0001", "96x64", "{fps}"]]
    assert len(decode(result.videos["short_0001"])) == 12 and not (tmp_path / "pwned").exists()


@pytest.mark.parametrize(
    ("shell", "quoted"),
    [
        ("sh -ec", "{instruction}"),
        ("bash -c --", '"{instruction}"'),
        ("env bash -co pipefail", "'{instruction}'"),
    ],
)
def test_a_shell_script_never_reads_a_prompt_as_code(tmp_path, command, shell, quoted):
    script = f"""test -n "${{PATH}}" && {command} "it's" {quoted}"""
    assert not api.edit(dataset(tmp_path, AWKWARD), "out", command=[*shell.split(), script]).failures
    assert calls(tmp_path) == [["it's", AWKWARD]] and not (tmp_path / "pwned").exists()


def test_instructions_can_come_joined_or_one_by_one(tmp_path, command):
    data = coinve_dataset(tmp_path / "data", [checklist_case(0, instruction=["Add a cat", "Zoom in."])])
    api.edit(data, "out", command=f"{command} {{instruction}} {{instructions}}")
    assert calls(tmp_path) == [["Add a cat. Zoom in.", "Add a cat", "Zoom in."]]


def test_failures_leave_no_video_and_a_rerun_retries_only_them(tmp_path, command):
    data = dataset(tmp_path, "fine", "crash", "nothing", "junk")
    arguments = ("edit", data, "-o", "out", "--command", f"{command} {{instruction}}", "--workers", 2)
    ended = ivekit(*arguments)
    assert ended.code == 1 and "short_0002: the command ended with code 1 (CUDA out of memory)" in ended.out
    assert (
        "short_0003: the command wrote no video" in ended.out
        and "short_0004: the command wrote a video that" in ended.out
    )
    assert sorted(path.name for path in Path("out").iterdir() if path.name != ".ivekit") == [
        "ivekit-edits.json",
        "logs",
        "short_0001.mp4",
    ]
    (tmp_path / "editor.py").write_text(EDITOR.replace(" in words", " in []"))
    assert ivekit(*arguments).code == 0
    assert sorted(calls(tmp_path)[4:]) == [["crash"], ["junk"], ["nothing"]]


def test_a_timeout_ends_the_command_and_its_children(tmp_path, command):
    result = api.edit(
        dataset(tmp_path, "hang", "fine"), "out", command=f"{command} {{instruction}}", timeout=3
    )
    assert "stopped after 3 s" in result.failures[0] and list(result.videos) == ["short_0002"]
    assert eventually(lambda: has_ended((tmp_path / "child").read_text()), 10)


def test_another_commands_edits_are_neither_mixed_in_nor_overwritten_unasked(tmp_path, command):
    data = dataset(tmp_path, "one", "two")
    api.edit(data, "out", command=f"{command} first", limit=1)
    with pytest.raises(api.InputError, match="--existing keep"):
        api.edit(data, "out", command=f"{command} second")
    with pytest.raises(api.InputError, match="another --align"):
        api.edit(data, "out", command=f"{command} second", existing="keep", align_size="stretch")
    api.edit(data, "out", command=f"{command} second", existing="keep")
    api.edit(data, "out", command=f"{command} second", existing="redo")
    assert calls(tmp_path) == [["first"], ["second"], ["second"], ["second"]]
    api.edit(data, "out", command=f"{command} crash", existing="redo", limit=1)
    assert [len(list(Path(folder).glob("*.mp4"))) for folder in ("out", "out/.outdated")] == [0, 2]


def test_a_scripts_own_flags_are_not_taken_for_the_shells():
    command = CommandLine.parse("bash run.sh -src {source} -c {instruction} {output}")
    values = {"source": "a", "instruction": "b c", "output": "d"}
    assert command.fill(values, [])[0] == ["bash", "run.sh", "-src", "a", "-c", "b c", "d"]


def test_the_editor_ends_when_ivekit_is_killed(tmp_path, command):
    script = "import sys; from ivekit import api; api.edit(sys.argv[1], 'out', command=sys.argv[2])"
    with subprocess.Popen(
        [sys.executable, "-c", script, dataset(tmp_path, "one"), f"{command} hang"]
    ) as process:
        child = eventually(lambda: Path("child").exists() and Path("child").read_text())
        process.kill()
    assert child and eventually(lambda: has_ended(child), 10)


def test_a_changed_prompt_is_edited_again(tmp_path, command):
    for second in ("two", "three"):
        api.edit(dataset(tmp_path, "one", second), "out", command=f"{command} {{instruction}}")
    assert calls(tmp_path) == [["one"], ["two"], ["three"]]


def test_resized_sources_are_scored_with_the_alignment_that_made_them(tmp_path, command):
    data, how = dataset(tmp_path, "one"), {"align_size": "stretch", "align_time": "first"}
    made = api.edit(data, "out", command=command, resize="48x48", max_frames=8, **how)
    assert [frame.shape for frame in decode(made.videos["short_0001"])] == [(48, 48, 3)] * 8
    result = api.evaluate(data, "out", "run", metrics="motion_fidelity")
    summary = json.loads((result.run / "summary.json").read_text())
    assert summary["alignment"] == {"size": "stretch", "time": "first"} and len(summary["departures"]) == 3
    assert [notice.kind for notice in result.notices] == ["copy", "shortened"]
    assert json.loads((result.run / "edits.jsonl").read_text())["seconds"] == made.seconds["short_0001"] > 0


def test_an_editor_may_write_frames(tmp_path, command):
    script = "import sys, PIL.Image as I\n"
    script += "for n in range(9): I.new('RGB', (32, 32)).save(sys.argv[1] + '/%d.png' % n)"
    command = [sys.executable, "-c", script, "{output_frames}"]
    assert len(decode(api.edit(dataset(tmp_path, "one"), "out", command=command).videos["short_0001"])) == 9


@pytest.mark.parametrize(("shown_pid", "peak"), [("$(cat on_gpu)", 3000), ("2", 3100)])
def test_peak_gpu_memory_is_the_editors_own_or_else_the_devices_rise(
    tmp_path, command, monkeypatch, shown_pid, peak
):
    (tool := tmp_path / "bin" / "nvidia-smi").parent.mkdir()
    tool.write_text(
        '#!/bin/sh\ncase "$1" in\n'
        f'*compute-apps*) echo "1, 500"; if [ -s on_gpu ]; then echo "{shown_pid}, 3000"; fi;;\n'
        "*memory.used*) if [ -s on_gpu ]; then echo 3600; else echo 500; fi;;\nesac\n"
    )
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent}{os.pathsep}{os.environ['PATH']}")
    result = api.edit(dataset(tmp_path, "gpu"), "out", command=f"{command} {{instruction}}")
    assert result.peak_gpu_mb == {"short_0001": peak} and result.seconds["short_0001"] > 1.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"command": "cp {source} {ouput}"}, "Did you mean 'output'"),
        ({"command": "cp {source} out.mp4"}, "where the edit goes"),
        ({"command": "cat {source} > {output}"}, "without a shell"),
        ({"command": "cp '{source} {output}"}, "no closing quotation"),
        ({"command": "no-such-editor {output}"}, "not a program here"),
        ({"command": "SEED=1 cp {source} {output}"}, "env NAME=value"),
        ({"command": "cp {source} {output}", "resize": "512"}, "WIDTHxHEIGHT"),
        ({"command": "cp {source} {output}", "resize": "511x512"}, "even"),
        ({"command": "cp {source} {output}", "baseline": "copy"}, "either"),
        ({"baseline": "copy", "max_frames": 8}, "go with --command"),
    ],
)
def test_a_bad_command_is_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(api.InputError, match=message):
        api.edit(dataset(tmp_path, "one"), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
