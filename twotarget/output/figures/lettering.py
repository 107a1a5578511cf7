"""Users' text in a figure: never read as mathematics, and broken into lines that fit."""

import re
import unicodedata
from functools import cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from twotarget.output.figures.fonts import FAMILY
from twotarget.output.report import printable

MAX_CHARACTERS = 600
"""Of a title or a name. A list of a thousand means would leave no room for the figure."""

_PIECE = re.compile(r"(?: = [\d,]*\d| = | †|[^ ,])*[ ,]*")
"""A line may end after a space or a comma, but not within `n = 100` or before a mark."""


def literal(text: str, most: int = MAX_CHARACTERS) -> str:
    """On one line, with its middle left out if it is longer than `most`."""
    return _unmathematical(_shortened(text, most))


def wrapped(text: str, inches: float, points: float, most: int = MAX_CHARACTERS) -> str:
    """In lines no wider than `inches`, at a font size of `points`."""
    lines = [""]
    for piece in _PIECE.findall(_shortened(text, most)):
        for part in piece if width(piece.rstrip(), points) > inches else [piece]:
            if width((lines[-1] + part).rstrip(), points) > inches:
                lines.append("")
            lines[-1] += part
    return _unmathematical("\n".join(line.rstrip() for line in lines))


def width(text: str, points: float) -> float:
    """Of the longest line, in inches."""
    return max(sum(map(_ems, line)) for line in text.split("\n")) * points / 72


@cache
def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":  # These come from another font.
        return 1
    font = FontProperties(family=FAMILY, size=100)
    # Between bars, so that the space on either side of it counts.
    with_it, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return (with_it - without) / 100


def _shortened(text: str, most: int) -> str:
    text = printable(text)
    return f"{text[: most // 2]}…{text[-most // 2 :]}" if len(text) > most else text


def _unmathematical(text: str) -> str:
    return text.replace("$", r"\$")
