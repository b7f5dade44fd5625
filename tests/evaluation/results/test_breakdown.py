import pytest
from ivekit import api
from ivekit.core.records import Case, Instruction
from ivekit.evaluation.results.aggregation import aggregate
from ivekit.evaluation.results.breakdown import break_down
from ivekit.evaluation.results.labels import operation_of
from ivekit.evaluation.results.rows import ScoreRow
from ivekit.evaluation.results.weights import checked_weights
from support.protocols import PROTOCOLS


def row(case, metric, value, group=None):
    return ScoreRow(case_id=case, split="s", metric=metric, status="scored", value=value, group=group)


def case(name, *texts):
    groups = [{"questions": []}] * (len(texts) + 1)
    return Case(
        id=name, clip_id=name, split="s", instructions=[{"text": text} for text in texts], checklist=groups
    )


CASES = [case("a", "Add a hat.", "Remove the dog."), case("b", "Remove the car.")]
ROWS = [
    row("a", "semantic_accuracy", 100, 0),
    row("a", "edit_persistence", 100, 0),
    row("a", "semantic_accuracy", 100, 1),
    row("a", "edit_persistence", 0, 1),
    row("a", "content_preservation", 30, 2),
    row("b", "semantic_accuracy", 100, 0),
    row("b", "content_preservation", 70, 1),
]


def test_an_instruction_is_right_when_all_its_questions_are():
    [result] = aggregate(ROWS, PROTOCOLS)
    assert (result.strict.case_all_correct, result.strict.instruction_all_correct) == pytest.approx(
        (50, 200 / 3)
    )


def test_a_question_goes_with_the_operation_of_its_own_instruction():
    assert {
        label: result.strict.metrics
        for label, [result] in break_down(ROWS, CASES, "operation", PROTOCOLS).items()
    } == {
        "add_object": {"semantic_accuracy": 100, "edit_persistence": 100},
        "remove_object": {"semantic_accuracy": 100, "edit_persistence": 0, "content_preservation": 70},
        "several": {"content_preservation": 30},
    }


def test_cases_are_grouped_by_their_number_of_instructions():
    groups = break_down(ROWS, CASES, "instructions", PROTOCOLS)
    assert {label: result.strict.case_all_correct for label, [result] in groups.items()} == {"1": 100, "2": 0}


@pytest.mark.parametrize(
    ("text", "operation"),
    [
        ("Add a plant to the background.", "add_object"),
        ("Remove the lamp in the background.", "remove_object"),
        ("Replace the background with a beach.", "replace_background"),
        ("Replace the vase in the background with a lamp.", "replace_object"),
        ("Restyle the background as a starry night.", "restyle_background"),
        ("Restyle the man into an anime style.", "restyle_object"),
        ("Turn his hair white.", None),
    ],
)
def test_an_unnamed_operation_is_read_from_the_first_words(text, operation):
    assert operation_of(Instruction(text=text)) == operation


@pytest.mark.parametrize(
    ("weights", "quality", "total"),
    [
        (None, 0.6, 0.3),
        ("VTSS=5", 3.5 / 6, 3.5 / 12),
        ({"quality": 3}, 0.6, 0.45),
        ("vtss=0, fidelity=0", 1, 1),
    ],
)
@pytest.mark.parametrize(("metric", "middling"), [("vtss", 0.025), ("technical_quality", 0.5)])
def test_weights_move_dimensions_and_the_total(weights, quality, total, metric, middling):
    rows = [row("a", metric, middling), row("a", "temporal_flickering", 1), row("a", "motion_fidelity", 0)]
    [result] = aggregate(rows, PROTOCOLS, checked_weights(weights, PROTOCOLS))
    assert (result.strict.dimensions["quality"], result.strict.total) == pytest.approx((quality, total))


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("vts=5", "Did you mean 'vtss'"),
        ("vtss", "must be a number"),
        ("vtss=-1", "from 0 up"),
        ("vtss=nan", "from 0 up"),
        ("quality=0,compliance=0,fidelity=0", "nothing in the total"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(api.InputError, match=message):
        checked_weights(weights, PROTOCOLS)
