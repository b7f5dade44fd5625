import pytest
from ivekit.api import InputError
from ivekit.curation.sources import list_sources
from support.footage import curated, spans
from support.videos import decode, difference, encode, scene

ROW = {"id": "x", "license": "CC BY, 4.0", "start_frame": 5, "end_frame": 45}


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", 'path,id,license,start_frame,end_frame\nä b.mp4,x,"CC BY, 4.0",5,45\n', "utf-8"),
        (
            "a.csv",
            "My list\r\n\r\nFile;ID;Licence;Start Frame;End Frame\r\n"
            "ä b.mp4;x;CC BY, 4.0;5,0;45,0\r\n;;;;\r\n",
            "utf-8-sig",
        ),
        ("a.TSV", "path\tid\tlicense\tstart_frame\tend_frame\nä b\tx\tCC BY, 4.0\t5.0\t45\n", "utf-16"),
        (
            "a.jsonl",
            '{"path": "ä b.mp4", "id": "x", "license": "CC BY, 4.0",'
            ' "start_frame": "5", "end_frame": 45}\n\n',
            "utf-8",
        ),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, name, text, encoding):
    (tmp_path / "ä b.mp4").touch()
    (tmp_path / name).write_bytes(text.encode(encoding))
    [source] = list_sources([tmp_path / name])
    assert source.model_dump(exclude_none=True) == ROW | {"path": str(tmp_path / "ä b.mp4")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,start_frame,end_frame\na.mp4,9,3\n", "line 2: end_frame must be above"),
        ("path,end_frame\na.mp4,1.000\n", "thousands or decimals"),
        ("path,license\na.mp4,CC BY, 4.0\n", "line 2 has more cells"),
        ("url\nhttps://example.org/1/get\nhttps://example.org/2/get\n", "line 2 and .* line 3 both name"),
        ("title,year\nx,1\n", "needs a `path` column"),
    ],
)
def test_a_bad_list_names_the_place(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        list_sources([tmp_path / "a.csv"])


def test_a_span_replaces_shot_detection_and_the_credit_follows_the_clip(tmp_path):
    frames = scene(1, speed=4) + scene(2, speed=4)
    encode(tmp_path / "a.mp4", frames)
    (tmp_path / "a.csv").write_text(
        "path,id,license,url,start_frame,end_frame\na.mp4,x,CC0,https://example.org/a,20,60\na.mp4,,,,70,99\n"
    )
    clip, beyond = curated(tmp_path / "a.csv", tmp_path / "work")
    assert (clip.source_id, clip.license, clip.url, spans([clip])) == (
        "x",
        "CC0",
        "https://example.org/a",
        [(20, 60)],
    )
    assert difference(decode(tmp_path / "work" / clip.path), frames[20:60]) < 4
    assert beyond.reason == "span_outside_video"


def test_ivebenchs_table_finds_downloads_and_lists_what_is_absent(tmp_path, test_data):
    table, originals = test_data / "samples/published/ivebenchdb_name_mapping.csv", tmp_path / "originals"
    encode(
        originals / "A title [V7MNslOHb6Q].webm",
        scene(1, 370),
        codec="libvpx",
        options={"deadline": "realtime", "b": "1M"},
    )
    encode(originals / "pexels" / "18820560-uhd_3840_2160_25fps.mp4", scene(2))
    clips = {clip.source_id: clip for clip in curated([table, originals], tmp_path / "work")}
    assert spans([clips["long_0147"], clips["short_0021"]]) == [(0, 367), (0, 40)]
    assert sum(clip.reason == "absent" for clip in clips.values()) == 6

    encode(originals / "10106554-hd_3840_2160_30fps.mp4", scene(3))
    again = curated([table, originals], tmp_path / "work")
    assert (len(again), sum(clip.reason == "absent" for clip in again)) == (8, 5)


@pytest.mark.parametrize("footer", ["Total,,", "TOTAL:,2,", ",Total,2"])
def test_a_row_of_totals_is_no_video(tmp_path, footer):
    (tmp_path / "sum.mp4").touch()
    (tmp_path / "list.csv").write_text(f"path,license,attribution\nsum,CC0,\ngone.mp4,,\n{footer}\n")
    sources = list_sources([tmp_path / "list.csv"])
    assert [source.path for source in sources] == [str(tmp_path / "sum.mp4"), str(tmp_path / "gone.mp4")]
