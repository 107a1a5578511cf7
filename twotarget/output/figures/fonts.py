"""Fonts for the characters that matplotlib's own lacks, such as those of Chinese."""

import sys
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

FAMILY = "DejaVu Sans"


def cover(figure: Figure) -> None:
    """Let the figure's text fall back on installed fonts, and say what none of them has."""
    texts = figure.findobj(Text)
    wanted = {character for text in texts for character in text.get_text()} - {"\n"}
    missing = _lacked_by(font_manager.findfont(FAMILY), wanted)
    families = [FAMILY]
    # Not matplotlib's cached list, which misses a font installed in answer to the message below.
    for path in sorted(font_manager.findSystemFonts()) if missing else []:
        with suppress(OSError, RuntimeError):  # It is damaged, or has only bitmaps.
            if (still := _lacked_by(path, missing)) != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = still
    for text in texts:
        text.set_fontfamily(families)
    if missing:
        print(
            f"No installed font has {''.join(sorted(missing))[:20]}, so the figure shows boxes; "
            "install one that does, such as Noto Sans CJK",
            file=sys.stderr,
        )


def _lacked_by(path: str, characters: set[str]) -> set[str]:
    font = font_manager.get_font(path)
    return {character for character in characters if not font.get_char_index(ord(character))}
