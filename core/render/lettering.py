"""Measuring and wrapping a user's words, so that a chart or a figure shows them whole."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# The first comes with matplotlib. The others have the scripts that it lacks, on Linux, macOS and Windows.
_FAMILIES = (
    *("DejaVu Sans", "Noto Sans", "Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei"),
    *("Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic"),
)
_POINTS_PER_INCH = 72


@cache
def font_families() -> list[str]:
    from matplotlib.font_manager import fontManager

    installed = set(fontManager.get_font_names())
    return [family for family in _FAMILIES if family in installed]


def plain_line(text: object) -> str:
    return NOT_XML.sub("", " ".join(str(text).split()))


def text_width(text: str, points: float) -> float:
    """In inches. The font is a wide one, so the text also fits in whichever a browser takes for an SVG."""
    return sum(map(_advance, text)) * points / _POINTS_PER_INCH


def wrapped(text: object, inches: float, points: float) -> list[str]:
    """Lines of at most this width. They break after spaces, hyphens and the like, or else anywhere."""
    lines = [""]
    for word in re.findall(r"[^ _/-]*[ _/-]*", plain_line(text)):
        for piece in [word] if text_width(word.rstrip(), points) <= inches else word:
            if lines[-1] and text_width((lines[-1] + piece).rstrip(), points) > inches:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def unprintable(*texts: str) -> str:
    """The first few letters that no installed font has."""
    letters = dict.fromkeys(plain_line(" ".join(texts)))
    lacking = [letter for letter in letters if not any(font.get_char_index(ord(letter)) for font in _fonts())]
    return "".join(lacking[:8])


@cache
def _fonts() -> list["FT2Font"]:
    from matplotlib.font_manager import FontProperties, findfont
    from matplotlib.ft2font import FT2Font

    return [FT2Font(findfont(FontProperties(family=[family]))) for family in font_families()]


@cache
def _advance(letter: str) -> float:
    """In ems."""
    font = _fonts()[0]
    if not font.get_char_index(ord(letter)):
        return 1.15
    font.set_size(_POINTS_PER_INCH, _POINTS_PER_INCH)
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / _POINTS_PER_INCH
