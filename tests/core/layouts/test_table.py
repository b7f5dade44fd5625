import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from support.datasets import clip, ivebench_dataset, prompt, table_dataset
from support.videos import encode

ROWS = [
    {"id": "7", "video": "a.mp4", "instruction": 'Add a sign, "Café"', "mood": "calm"},
    {"id": "8", "video": "more/b.mp4", "instruction": "Zoom in", "mood": None},
]


@pytest.fixture(autouse=True)
def videos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.mp4", "more/b.mp4", "more/a.mp4"):
        encode(Path("data", name), clip())


def read(text, name="cases.csv", encoding="utf-8"):
    Path("data", name).write_bytes(text.encode(encoding))
    return open_dataset(f"data/{name}").entries


def facts(entries):
    return [(it.case.id, str(it.video), it.case.edit_prompt, it.case.model_extra) for it in entries]


@pytest.mark.parametrize(
    ("name", "encoding", "text"),
    [
        (
            "t.csv",
            "utf-8",
            'id,video,instruction,mood\n7,a.mp4,"Add a sign, ""Café""",calm\n8,more/b.mp4,Zoom in,',
        ),
        (
            "T.CSV",
            "utf-8-sig",
            'My cases;;;\r\n ID ;Video;Instruction;mood\r\n7;a.mp4;Add a sign, "Café";calm\r\n;;;\r\n'
            "8;more\\b.mp4; Zoom in ;\r\n",
        ),
        (
            "t.txt",
            "utf-16",
            'id\tvideo\tprompt\tmood\n7\ta.mp4\tAdd a sign, "Café"\tcalm\n8\tmore/b.mp4\tZoom in',
        ),
        ("t.jsonl", "utf-8", "\n\n".join(map(json.dumps, ROWS))),
        ("t.json", "utf-8", json.dumps([row | {"id": float(row["id"])} for row in ROWS])),
    ],
)
def test_each_way_of_saving_gives_the_same_cases(name, encoding, text):
    pq.write_table(pa.Table.from_pylist(ROWS), "data/t.parquet")
    expected = [
        ("7", "data/a.mp4", ROWS[0]["instruction"], {"mood": "calm"}),
        ("8", "data/more/b.mp4", "Zoom in", {}),
    ]
    assert facts(read(text, name, encoding)) == facts(open_dataset("data/t.parquet").entries) == expected


def test_ids_come_from_the_videos_and_survive_new_rows_and_another_order():
    rows = ["more/b.mp4,One", "a.mp4,One", "a.mp4,Two"]
    before = {it[1:3]: it[0] for it in facts(read("\n".join(["video,instruction", *rows])))}
    grown = ["video,instruction", "more/a.mp4,One", *reversed(rows), "a.mp4,Three"]
    after = {it[1:3]: it[0] for it in facts(read("\n".join(grown)))}
    assert before.items() < after.items() and len(set(after.values())) == 5
    assert [name.partition("-")[0] for name in before.values()] == ["b", "a", "a"]


def test_an_exact_column_name_goes_before_its_other_spellings():
    [entry] = read("path,prompt,video,instruction\nx,A caption,a.mp4,Zoom in")
    assert facts([entry]) == [("a", "data/a.mp4", "Zoom in", {"path": "x", "prompt": "A caption"})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("video,text\na.mp4,One", "line 2 has no `instruction`.*video, text"),
        ("clips,instruction\na.mp4,One", "line 2 has no `video`"),
        ("a.mp4,One", "no rows below a header"),
        ("video,instruction,Video\na.mp4,One,b.mp4", "line 1 has two columns called 'video'"),
        ("id,video,instruction\n1,a.mp4,One\n\n1,a.mp4,Two", "line 4 repeats the case id 1 of line 2"),
        ('video,instruction\na.mp4,"One\nand two"\nc.mp4,Two', "line 4: Its video data/c.mp4 isn't there"),
        ("video,instruction\na.mp4,One\nmore/b.mp4,", "line 3: Its instruction is empty"),
        ("video,instruction\ncases.csv,One", "line 2: .* is no video"),
        ("video,instruction\nhttps://example.invalid/a.mp4,One", "is an address"),
        ('video,instruction\na.mp4,"One\nmore/b.mp4,Two', "line 2 opens a quote"),
        ("video,instruction\na.mp4,One, two", "line 2 has more cells"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(api.InputError, match=message):
        read(text)


def test_files_that_are_no_table_are_named():
    with pytest.raises(api.InputError, match="line 3: Its video"):
        read(json.dumps(ROWS[0]) + '\n\n{"video": "c.mp4", "instruction": "One"}', "t.jsonl")
    with pytest.raises(api.InputError, match=r"The table work/cases\.csv doesn't exist"):
        open_dataset("work/cases.csv")
    with pytest.raises(api.InputError, match="as CSV"):
        read("PK", "t.xlsx")
    with pytest.raises(api.InputError, match="Name the dataset's folder"):
        open_dataset(ivebench_dataset(Path("ive"), [prompt(1)]) / "ivebenchdb_prompt_short.json")


def test_a_table_serves_wherever_a_dataset_does(tmp_path):
    table = table_dataset(Path("own"), category=["Style Editing", "my own", ""], license=["MIT"] * 3)
    with table.open("a") as file:
        file.write(f"{tmp_path}/data/a.mp4,Elsewhere,,MIT\n../data/more/b.mp4,Above,,MIT\n")
    assert api.validate(table).errors == [] and api.stats(table).splits["test"].cases == 5
    imported = api.import_dataset(table, "work")
    assert [clip.license for clip in imported.clips] == ["MIT"] * 5
    assert imported.cases[0].instructions[0].category == "style_editing"
    assert not api.diff(table, api.export("work", "dataset").dataset).changed
    with pytest.raises(api.InputError, match="ivekit import"):
        api.publish(table, "me/mine", version="1.0.0", license="mit", dry_run=True)
