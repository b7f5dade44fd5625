"""Captions, cases and questions in another language than English, from a stand-in for a capable model."""

import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.core.records import Caption, Case, Instruction, Subject
from ivekit.prompting.checklists.blueprint import QuestionPlan
from ivekit.prompting.checklists.faults import question_faults
from ivekit.prompting.checklists.template_questions import QuestionWording
from ivekit.prompting.kinds.catalog import load_catalog
from ivekit.prompting.writing.validator import Draft, Validator
from ivekit.review.deciding.rewording import carried_through
from ivekit.review.remarks import _prompt_remarks, _question_remarks
from support.benchmarks import LIGHT
from support.clips import TEMPLATES_ONLY, clip, work_with
from support.standins.chat_servers import OpenAIServer
from support.standins.writers import Writer, writing_work
from support.videos import encode, scene

CATALOG = load_catalog()
CHINESE = {"prompts.language": "Chinese"}
SUMMARY = "一只棕色的狗和三个人站在人行道上。"
CAPTION = Caption(
    summary=SUMMARY,
    subjects=[
        Subject(name="狗", english_name="dog", kind="animal", count=1, color="棕色"),
        Subject(name="人", english_name="person", kind="person", count=3),
        Subject(name="人行道", english_name="pavement", kind="object", role="scenery"),
    ],
    language="Chinese",
)
CLIP = clip().model_copy(update={"caption": CAPTION})


def reply(text, target, prompt, phrase, after=None, count=None, **more):
    instruction = {"text": text, "target": target, "before": None, "after": after, "count": count} | more
    return {"instructions": [instruction], "target_prompt": prompt} | dict.fromkeys(
        ["target_phrase", "target_span"], phrase
    )


REPLIES = {
    "color adjustment": reply(
        "把狗变成蓝色。", "棕色的狗", SUMMARY.replace("棕色", "蓝色"), "蓝色的狗", after="蓝色"
    ),
    "replace existing subject": reply(
        "把狗换成机器人。", "狗", "一个机器人和三个人站在人行道上。", "机器人", after="机器人"
    ),
    "remove existing subject": reply("去掉三个人。", "人", "一只棕色的狗站在人行道上。", "三个人"),
    "decrease": reply("把人数减少到两个。", "人", SUMMARY.replace("三", "两"), "两个人", count=2),
    "add new subject": reply(
        "在左边加一个雪人。", "雪人", f"{SUMMARY}左边有一个雪人。", "一个雪人", frame_part="left"
    ),
    "anime": reply("改成动漫风格。", None, f"{SUMMARY}画面是动漫风格。", "动漫风格"),
}
BLUE = REPLIES["color adjustment"]


def chinese_question(number, compares):
    return f"{'与Video A相比' if compares else ''}Video B中的第{number}只狗是蓝色的吗\uff1f"


@pytest.mark.parametrize("name", REPLIES)
def test_a_chinese_case_and_its_questions_pass_every_check_the_first_time(tmp_path, name):
    writer = Writer([REPLIES[name]], question=chinese_question)
    with OpenAIServer(writer) as server:
        work = writing_work(tmp_path, server, [CLIP], **CHINESE, **{"prompts.mix": {name: 1}})
        assert api.prompt(work).turned_down == 0
        [case] = api.checklist(work).cases
    assert (case.language, case.source_prompt, case.doubts) == ("Chinese", SUMMARY, [])
    assert case.instructions[0].target in ("狗", "人", "雪人", None)
    assert case.instructions[0].frame_part == ("left" if name == "add new subject" else None)
    assert len(server.asked) == 4
    assert all('"Chinese".' in asked.text for asked in server.asked)
    assert [*_prompt_remarks(case, CLIP, CATALOG), *_question_remarks(case)] == []


def test_a_chinese_build_exports_a_valid_dataset(tmp_path):
    subjects = [subject.model_dump() | {"travels": False} for subject in CAPTION.subjects]
    writer = Writer([BLUE], question=chinese_question, caption=CAPTION.model_dump() | {"subjects": subjects})
    video = encode(tmp_path / "a.mp4", scene(1))
    settings = [setting for setting in LIGHT if "writer" not in setting]
    settings += ["prompts.language=Chinese", "prompts.cases_per_clip=1", "prompts.mix={color adjustment: 1}"]
    with OpenAIServer(writer) as server:
        built = api.build(video, tmp_path / "w", model="openai/x", base_url=server.url, overrides=settings)
    [entry] = open_dataset(built.export.dataset).entries
    assert entry.case == built.checklist.cases[0]
    assert (entry.case.language, entry.case.edit_prompt) == ("Chinese", "把狗变成蓝色。")
    assert not [
        problem for problem in api.validate(built.export.dataset).problems if problem.check != "licence"
    ]


@pytest.mark.parametrize(
    ("name", "changes", "complaint"),
    [
        ("color adjustment", {"text": "把它变成蓝色。"}, "must name its target"),
        ("color adjustment", {"text": "把马变成蓝色。", "target": "马"}, "caption doesn't have"),
        ("color adjustment", {"after": "棕色"}, "changes nothing"),
        ("color adjustment", {"text": "把狗变成蓝色" * 20}, "at most 45 words"),
        ("color adjustment", {"target_prompt": "一只蓝色的狗。"}, "has lost: 人, 人行道"),
        ("remove existing subject", {"target_prompt": "狗和两个人站在人行道上。"}, "still mentions the 人"),
        ("decrease", {"count": 5}, "must go down from 3"),
    ],
)
def test_real_faults_are_still_found(name, changes, complaint):
    written = REPLIES[name] | changes
    fields = {key: changes.get(key, value) for key, value in written["instructions"][0].items()}
    texts = [written[key] for key in ("target_prompt", "target_phrase", "target_span")]
    draft = Draft([Instruction(subcategory=name, **fields)], *texts, language="Chinese")
    assert complaint in " ".join(Validator(CATALOG).complaints(draft, CLIP))


def test_a_noun_may_change_its_ending():
    caption = Caption(
        summary="Собака бежит за мячом.",
        subjects=[Subject(name="собака", kind="animal", color="рыжая"), Subject(name="мяч", kind="object")],
        language="Russian",
    )
    instruction = Instruction(text="Сделай собаку синей.", subcategory="color adjustment", target="собака")
    draft = Draft([instruction], "Синяя собака бежит за мячом.", "Синяя собака", "Синяя", language="Russian")
    assert Validator(CATALOG).complaints(draft, clip().model_copy(update={"caption": caption})) == []


@pytest.mark.parametrize(
    ("kind", "text", "is_fine"),
    [
        ("Single-TF", "视频B中的狗是蓝色的吗\uff1f", True),
        ("Single-TF", "Video Bの犬は青いですか。", True),
        ("Single-TF", "¿A la izquierda de Video B hay un perro?", True),
        ("Dual-TF", "A视频和B视频中的人一样吗?", True),
        ("Single-TF", "视频B中的狗和视频A中的一样吗?", False),
        ("Single-TF", "狗是蓝色的吗?", False),
        ("Single-TF", "视频B中有狗吗\uff1f它是蓝色的吗\uff1f", False),
    ],
)
def test_a_questions_form_is_checked_in_any_language(kind, text, is_fine):
    faults = question_faults(
        [QuestionPlan(0, "semantic_accuracy", kind, "Yes")], [QuestionWording(text)], "x"
    )
    assert (not list(faults)) == is_fine


@pytest.mark.parametrize(("translation", "doubts"), [(SUMMARY, 0), (None, 1)])
def test_an_english_caption_is_translated_for_the_case(tmp_path, translation, doubts):
    written = reply("把狗变成蓝色。", "dog", BLUE["target_prompt"], "蓝色的狗") | {
        "source_prompt": translation
    }
    with OpenAIServer(Writer([written])) as server:
        [case] = api.prompt(writing_work(tmp_path, server, **CHINESE)).cases
    assert (case.source_prompt, len(case.doubts)) == (translation or clip().caption.summary, doubts)
    assert case.instructions[0].target == "dog" and not list(_prompt_remarks(case, clip(), CATALOG))


def test_templates_refuse_before_any_work(tmp_path):
    video = encode(tmp_path / "a.mp4", scene(1))
    with OpenAIServer() as server, pytest.raises(api.InputError, match=r"only English.*prompts.writer=auto"):
        overrides = [*LIGHT, "prompts.language=Chinese", "prompts.writer=templates"]
        api.build(video, tmp_path / "w", model="openai/x", base_url=server.url, overrides=overrides)
    assert not server.asked and not (tmp_path / "w").exists()


def test_templates_refuse_a_caption_or_a_case_in_another_language(tmp_path):
    work = work_with(tmp_path, [CLIP], TEMPLATES_ONLY)
    with pytest.raises(api.InputError, match="is in Chinese, and templates read only English"):
        api.prompt(work.root)
    instruction = Instruction(text="改成动漫风格。", subcategory="anime")
    work.save_cases([Case(id="a", clip_id=CLIP.id, split="short", instructions=[instruction], language="zh")])
    assert "templates write only English" in api.checklist(work.root).failures[0]


def test_chinese_instructions_are_joined_and_reworded_as_they_are():
    instructions = [Instruction(text="把狗变成蓝色。", after="蓝色"), Instruction(text="去掉三个人。")]
    case = Case(id="a", clip_id="a", split="short", instructions=instructions, language="Chinese")
    assert case.edit_prompt == "把狗变成蓝色。 去掉三个人。"
    assert carried_through(case, 0, "红色") == {"instructions.0.text": "把狗变成红色。"}
