import pytest
from ivekit.curation.captioning.checked.claims import Claims


@pytest.mark.parametrize(
    ("ending", "nouns"),
    [
        (", surrounded by a large, mechanical structure that resembles a giant", []),
        (", surrounded by a large,", []),
        (", with a black and white", []),
        (", with a fence and a tall, wooden", ["fence"]),
        (", with a fence, a tree and", ["fence", "tree"]),
        (", with a large, wooden structure.", ["structure"]),
    ],
)
def test_a_reply_that_was_cut_short_loses_its_last_part_whole(ending, nouns):
    claims = Claims()
    claims.read_sentence(f"A brown dog is sitting on a wooden porch{ending}")
    assert [thing.noun for thing in claims.things] == ["dog", "porch", *nouns]
