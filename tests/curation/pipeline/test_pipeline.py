import shutil
from pathlib import Path

import av
import pytest
from ivekit.core.execution.local_executor import LocalExecutor
from ivekit.core.media import count_stored_frames
from ivekit.core.records import Case, Instruction
from ivekit.core.workfolder import WorkFolder
from support.footage import ONLY_MEASURES, curated, spans, with_bars, with_text
from support.videos import decode, difference, encode, scene

FIRST, SECOND = scene(1, speed=4), scene(2, speed=4)


@pytest.fixture
def videos(tmp_path):
    encode(tmp_path / "videos/two_shots.mp4", with_bars(FIRST + SECOND, top=30, bottom=30))
    encode(tmp_path / "videos/plain.mp4", scene(3))
    encode(tmp_path / "videos/small.mp4", scene(4, size=(200, 150)))
    return tmp_path / "videos"


@pytest.fixture
def decoded(monkeypatch):
    """The task and the file of everything that is handed to a worker."""
    seen, original = [], LocalExecutor.map

    def spy(self, function, items, **options):
        seen.extend((getattr(function, "func", function).__name__, batch.source.stem) for batch in items)
        return original(self, function, items, **options)

    monkeypatch.setattr(LocalExecutor, "map", spy)
    return seen


def test_clips_are_frame_exact_and_a_clean_file_is_not_encoded_again(videos, tmp_path):
    plain, small, first, second = curated(videos, tmp_path / "work")
    assert (small.reason, small.path) == ("low_resolution", None)
    assert difference(decode(tmp_path / "work" / plain.path), decode(videos / "plain.mp4")) == 0
    for clip, frames in [(first, FIRST), (second, SECOND)]:
        assert max(map(difference, decode(tmp_path / "work" / clip.path), frames)) < 5
        assert (clip.width, clip.height, clip.frames, clip.fps, clip.split) == (320, 240, 40, 25, "short")


def test_bad_files_become_rows_and_no_input_changes(videos, tmp_path):
    (videos / "empty.mp4").touch()
    (videos / "words.mov").write_text("not a video")
    (videos / "cut.mp4").write_bytes((videos / "plain.mp4").read_bytes()[:4000])
    shutil.copy(videos / "plain.mp4", videos / "same <b>bytes.mp4")
    before = {path: path.read_bytes() for path in videos.iterdir()}
    clips = curated(videos, tmp_path / "work")
    assert {Path(clip.source) for clip in clips} == set(before)
    assert {Path(clip.source).stem for clip in clips if clip.reason == "unreadable"} == {
        "empty",
        "words",
        "cut",
    }
    assert len({clip.id for clip in clips}) == len(clips)
    assert sum(clip.reason == "duplicate" for clip in clips) == 1
    assert {path: path.read_bytes() for path in videos.iterdir()} == before
    page = (tmp_path / "work/curation.html").read_text()
    assert "same &lt;b&gt;bytes.mp4" in page and "data:image/jpeg" in page


def test_a_rerun_decodes_only_what_is_new(videos, tmp_path, decoded):
    work = tmp_path / "work"
    first = curated(videos, work)
    decoded.clear()
    assert curated(videos, work) == first and decoded == []

    curated(videos, work, {"quality.min_short_side": 100})
    assert decoded == [("write_clips", "small")]

    decoded.clear()
    clips = curated(encode(tmp_path / "new.mp4", scene(5)), work, {})
    assert decoded == [("analyze", "new"), ("write_clips", "new")]
    assert [clip.status for clip in clips] == ["kept"] * 5 and len(list((work / "clips").iterdir())) == 5


def test_prompted_clips_stay_until_reselected(videos, tmp_path):
    work, strict = tmp_path / "work", ONLY_MEASURES | {"quality.min_short_side": 1000}
    plain = curated(videos, work)[0]
    WorkFolder(work).save_cases(
        [Case(id="short_0001", clip_id=plain.id, split="short", instructions=[Instruction(text="Zoom in.")])]
    )
    assert [clip for clip in curated(videos, work, strict) if clip.status == "kept"] == [plain]
    assert [path.name for path in (work / "clips").iterdir()] == [Path(plain.path).name]
    assert {clip.reason for clip in curated(videos, work, strict, reselect=True)} == {"low_resolution"}


def test_footage_may_move_or_go_away(videos, tmp_path):
    work = tmp_path / "work"
    before = curated(videos, work)
    moved = curated(videos.rename(tmp_path / "moved"), work)
    assert [(clip.id, clip.path) for clip in moved] == [(clip.id, clip.path) for clip in before]
    shutil.rmtree(tmp_path / "moved")
    after = curated(encode(tmp_path / "new.mp4", scene(5)), work)
    assert after[:4] == moved and all((work / clip.path).exists() for clip in after if clip.path)


def test_the_clean_recipe_filters_nothing(videos, tmp_path):
    encode(videos / "tiny.mp4", scene(6, 5, (64, 48)))
    clips = curated(videos, tmp_path / "work", {"overlays.enabled": False}, recipe="clean")
    assert {clip.status for clip in clips} == {"kept"}
    assert spans(clips) == [(0, 40), (0, 40), (0, 5), (0, 40), (40, 80)]


def test_clips_outlive_damage_to_their_footage(videos, tmp_path):
    plain = curated(videos, tmp_path / "work")[0]
    (videos / "plain.mp4").write_bytes(b"")
    rows = [clip for clip in curated(videos, tmp_path / "work") if clip.source == plain.source]
    assert [clip.reason for clip in rows] == [None, "unreadable"] and (
        tmp_path / "work" / plain.path
    ).exists()


def test_a_list_corrects_the_spans_and_licences_of_earlier_runs(videos, tmp_path):
    work, listing = tmp_path / "work", videos / "list.csv"
    plain = curated(videos, work)[0]
    case = Case(id="short_0001", clip_id=plain.id, split="short", instructions=[Instruction(text="Zoom in.")])
    WorkFolder(work).save_cases([case])
    for end in (35, 36):
        listing.write_text(f"path,license,end_frame\nplain.mp4,CC{end},\ntwo_shots.mp4,,{end}\n")
        curated(listing, work)
    kept = [clip for clip in curated(videos, work) if clip.status == "kept"]
    assert [(clip.license, clip.end_frame) for clip in kept] == [("CC36", 40), (None, 36), (None, 80)]


def test_frames_that_a_lossless_trim_hides_are_not_copied_into_the_clip(tmp_path):
    source = encode(tmp_path / "whole.mp4", scene(frames=60))
    with av.open(str(source)) as whole, av.open(str(tmp_path / "trimmed.mp4"), "w") as trimmed:
        stream = trimmed.add_stream_from_template(whole.streams.video[0])
        for packet in (packet for packet in whole.demux() if packet.size):
            hidden = int(20 / 25 / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts - hidden, packet.dts - hidden, stream
            trimmed.mux(packet)
    [clip] = curated(tmp_path / "trimmed.mp4", tmp_path / "work")
    assert clip.frames == count_stored_frames(tmp_path / "work" / clip.path) == 40


def test_the_recipe_as_is_takes_each_file_as_one_whole_clip(tmp_path):
    dark = [frame // 8 for frame in scene(1, 6) + scene(2, 6)]
    for name in ("a.mp4", "copy.mp4"):
        encode(tmp_path / "videos" / name, with_text(with_bars(dark, top=40, bottom=40), 250))
    settings = {"tags.enabled": False, "captions.enabled": False}
    clips = curated(tmp_path / "videos", tmp_path / "work", settings, recipe="as-is")
    assert [(clip.status, clip.frames, clip.width, clip.height) for clip in clips] == [
        ("kept", 12, 320, 320)
    ] * 2
