from fractions import Fraction

import av
import numpy as np
import pytest
from ivekit.core.errors import UnreadableVideo
from ivekit.core.media import VideoReader, count_frames, find_videos, sample_frames
from PIL import Image
from support.videos import decode, difference, encode, scene

FRAMES = scene(frames=12, size=(128, 96))
QUIET_X265 = {"x265-params": "log-level=none", "crf": "14"}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {}),
        ("a.mov", {}),
        ("a.mkv", {}),
        ("a.ts", {}),
        ("a.avi", {"codec": "mpeg4", "options": {"qmax": "3"}}),
        ("a.webm", {"codec": "libvpx-vp9", "options": {"crf": "15", "deadline": "realtime"}}),
        ("hevc.mp4", {"codec": "libx265", "options": QUIET_X265}),
        ("av1.mp4", {"codec": "libsvtav1", "options": {"crf": "15", "preset": "12"}}),
        ("ten_bit.mp4", {"pix_fmt": "yuv420p10le"}),
        ("full_range.mp4", {"pix_fmt": "yuvj420p"}),
        ("444.mp4", {"pix_fmt": "yuv444p"}),
    ],
)
def test_containers_codecs_and_pixel_formats_give_the_same_pictures(tmp_path, name, settings):
    path = encode(tmp_path / name, FRAMES, **settings)
    assert difference(decode(path), FRAMES) < 5
    with VideoReader(path) as reader:
        frames = list(reader)
    assert [frame.time for frame in frames] == pytest.approx([index / 25 for index in range(12)], abs=1e-3)
    assert difference(frames[0].gray(), Image.fromarray(FRAMES[0]).convert("L")) < 3


def test_gif(tmp_path):
    images = [Image.fromarray(frame) for frame in FRAMES]
    images[0].save(tmp_path / "a.gif", save_all=True, append_images=images[1:], duration=80)
    assert difference(decode(tmp_path / "a.gif"), FRAMES) < 5


def test_a_folder_of_frames_is_read_in_natural_order(tmp_path):
    for number, frame in enumerate(FRAMES):
        Image.fromarray(frame).save(tmp_path / f"frame_{number}.PNG")
    (tmp_path / "._frame_0.png").write_bytes(b"litter")
    assert difference(decode(tmp_path), FRAMES) == 0


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotation_metadata_is_applied(tmp_path, turns):
    stored = [np.rot90(frame, -turns) for frame in FRAMES]
    path = encode(tmp_path / "a.mp4", stored, prepare=lambda stream: stream.set_display_rotation(90 * turns))
    with VideoReader(path) as reader:
        assert reader.info.size == (128, 96)
        frame = next(iter(reader))
        assert difference(frame.rgb(), FRAMES[0]) < 5
        assert difference(frame.gray(), Image.fromarray(FRAMES[0]).convert("L")) < 3
        assert not reader.browser_ready


def test_non_square_pixels_are_stretched(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    with VideoReader(encode(tmp_path / "a.mp4", FRAMES, prepare=widen)) as reader:
        assert (reader.info.source_size, reader.info.size) == ((128, 96), (192, 96))
        assert next(iter(reader)).rgb().shape == (96, 192, 3)


def test_interlaced_video_loses_its_combing(tmp_path):
    fields = scene(frames=24, size=(128, 96), speed=6)
    woven = [
        np.where(np.arange(96)[:, None, None] % 2, odd, even)
        for even, odd in zip(fields[::2], fields[1::2], strict=True)
    ]
    frames = decode(encode(tmp_path / "a.mp4", woven, options={"crf": "10", "x264-params": "tff=1"}))

    def combing(frame):
        return difference(frame[1:-1, :, 1], (frame[:-2, :, 1] / 2 + frame[2:, :, 1] / 2))

    assert len(frames) == 12
    assert combing(frames[5]) < combing(woven[5]) / 3


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "gray"])
def test_odd_sizes_and_gray_video(tmp_path, pix_fmt):
    odd = [np.asarray(Image.fromarray(frame[:95, :127]).convert("L").convert("RGB")) for frame in FRAMES]
    assert difference(decode(encode(tmp_path / "a.mkv", odd, codec="ffv1", pix_fmt=pix_fmt)), odd) < 2


def test_hdr_is_tone_mapped(tmp_path):
    def tag_as_pq(stream):
        context = stream.codec_context
        context.color_trc, context.color_primaries, context.colorspace = 16, 9, 9

    # Shown untouched, PQ looks washed out: grey shadows and pale colours.
    patches = np.array([[(40, 40, 40), (140, 105, 95), (192, 192, 192), (240, 240, 240)]], np.uint8)
    image = patches.repeat(96, axis=0).repeat(32, axis=1)
    path = encode(tmp_path / "a.mp4", [image] * 3, pix_fmt="yuv420p10le", prepare=tag_as_pq)
    shadow, red, bright, brightest = decode(path)[0][48, 16::32].astype(int)
    assert shadow.max() < 30
    assert red[0] - red[2] > 70
    assert 180 < bright.mean() < brightest.mean()

    # The next video gets the same tone mapper, even from a reader that stopped halfway.
    with VideoReader(path) as reader:
        next(iter(reader))
    mirrored = encode(tmp_path / "b.mp4", [image[:, ::-1]] * 2, pix_fmt="yuv420p10le", prepare=tag_as_pq)
    first, _ = decode(mirrored)
    assert np.abs(first[48, 16::32] - np.array([brightest, bright, red, shadow])).max() < 5


def test_cover_art_is_not_the_video(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        cover = container.add_stream("mjpeg", width=640, height=480, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        stream = container.add_stream("libx264", rate=25, width=128, height=96)
        container.mux(
            cover.encode(av.VideoFrame.from_ndarray(np.zeros((480, 640, 3), np.uint8), format="rgb24"))
        )
        container.mux(cover.encode(None))
        for image in [*FRAMES, None]:
            container.mux(
                stream.encode(None if image is None else av.VideoFrame.from_ndarray(image, format="rgb24"))
            )
    assert difference(decode(tmp_path / "a.mp4"), FRAMES) < 8


@pytest.mark.parametrize("claimed", [3, 500])
def test_a_header_that_lies_about_the_frame_count(tmp_path, claimed):
    path = encode(tmp_path / "a.avi", FRAMES, codec="mpeg4")
    data = bytearray(path.read_bytes())
    length_field = data.index(b"strh") + 40
    data[length_field : length_field + 4] = claimed.to_bytes(4, "little")
    path.write_bytes(data)
    with VideoReader(path) as reader:
        assert reader.info.claimed_frames == 12
    assert count_frames(path) == 12
    assert [sample.index for sample in sample_frames(path, 3, 64)] == [2, 6, 10]


@pytest.mark.parametrize("name", ["a.mp4", "faststart.mp4", "a.mkv", "a.avi", "a.ts", "a.gif"])
def test_a_truncated_file_is_unreadable(tmp_path, name):
    settings = {
        "faststart.mp4": {"muxer": {"movflags": "+faststart"}},
        "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    }
    path = encode(tmp_path / name, scene(frames=60), **settings.get(name, {}))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5 | 1])
    with pytest.raises(UnreadableVideo):
        decode(path)


@pytest.mark.parametrize("content", [b"", b"just words\n" * 100, b"ffconcat version 1.0\nfile real.mp4\n"])
def test_files_that_are_not_videos_are_unreadable(tmp_path, content):
    encode(tmp_path / "real.mp4", FRAMES)
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(UnreadableVideo):
        decode(tmp_path / "a.mp4")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_seeking_gives_the_same_frames_as_reading_through(tmp_path, name):
    path = encode(tmp_path / name, scene(frames=400, size=(64, 48)), options={"g": "30"})
    with VideoReader(path) as reader:
        frames = list(reader)
        times = np.array([frame.time for frame in frames]) if reader.seekable else None
    wanted = [3, 4, 149, 150, 151, 299, 399]
    with VideoReader(path) as reader:
        found = [(frame.index, frame.rgb().tobytes()) for frame in reader.select(wanted, times)]
    assert found == [(index, frames[index].rgb().tobytes()) for index in wanted]


def test_finding_videos(tmp_path):
    for name in [
        "clip 10.MP4",
        "clip 2.mp4",
        "._clip 2.mp4",
        "notes.txt",
        "thumb1.jpg",
        "thumb2.jpg",
        "f/1.png",
        "f/2.png",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [path.name for path in find_videos(tmp_path)] == ["clip 2.mp4", "clip 10.MP4", "f"]


def test_a_picture_that_changes_shape_midway_is_padded_and_not_stretched(tmp_path):
    parts = [encode(tmp_path / "a.ts", FRAMES), encode(tmp_path / "b.ts", scene(frames=12, size=(64, 128)))]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames = decode(tmp_path / "both.ts")
    assert [frame.shape for frame in frames] == [(96, 128, 3)] * 24
    assert np.flatnonzero(frames[-1].mean(axis=(0, 2)) > 10)[[0, -1]].tolist() == [40, 87]
