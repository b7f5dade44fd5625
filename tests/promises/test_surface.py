from pathlib import Path

from support.surface import surface

PROMISED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())


def test_every_promised_name_default_and_flag_is_still_there():
    assert sorted(PROMISED - set(surface())) == []


def test_nothing_becomes_public_by_accident():
    """To promise more, add the lines that this prints to surface.txt. Never take one out."""
    assert sorted(set(surface()) - PROMISED) == []
