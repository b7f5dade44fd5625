import av
import numpy as np
import pytest
from ivekit.core.media import VideoReader, VideoWriter, remux
from ivekit.core.records import Box
from support.videos import decode, difference, encode, scene


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuvj420p", "yuv444p"])
def test_a_crop_is_frame_exact_and_keeps_its_colors(tmp_path, pix_fmt):
    source = encode(tmp_path / "in.mp4", scene(speed=5), pix_fmt=pix_fmt)
    with VideoReader(source) as reader, VideoWriter(tmp_path / "out.mp4", 25) as writer:
        for frame in reader.select(range(10, 30)):
            writer.write_frame(frame, Box(x=20, y=10, width=200, height=100))
    assert (
        difference(decode(tmp_path / "out.mp4"), [frame[10:110, 20:220] for frame in decode(source)[10:30]])
        < 3
    )
    with av.open(str(tmp_path / "out.mp4")) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 25)


def test_a_mask_decodes_as_its_picture_in_rgb_would(tmp_path):
    masks = [frame[:239, :319, 0] > 127 for frame in scene(frames=6, speed=5)]
    with VideoWriter(tmp_path / "mask.mp4", 25) as direct, VideoWriter(tmp_path / "rgb.mp4", 25) as converted:
        for mask in masks:
            direct.write_mask(mask)
            converted.write(np.dstack([mask * np.uint8(255)] * 3))
    found = decode(tmp_path / "mask.mp4")
    assert difference(found, decode(tmp_path / "rgb.mp4")) < 0.1
    np.testing.assert_array_equal(np.array(found)[..., 0] > 127, np.array(masks)[:, :238, :318])


def test_a_failed_write_leaves_no_file(tmp_path):
    with pytest.raises(ZeroDivisionError), VideoWriter(tmp_path / "out.mp4", 25) as writer:
        writer.write(scene(frames=1)[0])
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


def test_remux_keeps_the_pixels_and_drops_the_location(tmp_path):
    def locate(stream):
        stream.container.metadata["location"] = "+48.8577+002.2950/"

    source = encode(tmp_path / "in.mov", scene(), prepare=locate)
    remux(source, tmp_path / "out.mp4")
    assert difference(decode(tmp_path / "out.mp4"), decode(source)) == 0
    with av.open(str(source)) as before, av.open(str(tmp_path / "out.mp4")) as after:
        assert "location" in before.metadata
        assert "location" not in after.metadata
