"""Any text as LaTeX that prints it, with no package where that can be done."""

import re
import unicodedata
from functools import cache

from pylatexenc import latexencode

_LACKED = (
    {"|": r"\textbar{}"}
    | {character: f"{{{character}}}" for character in "[*`"}  # These combine with what precedes.
    | dict.fromkeys("✓✔", r"\ensuremath{\surd}")
    | dict.fromkeys("✗✘", r"\ensuremath{\times}")
)
"""What the library leaves alone. A true tick or cross would need a font that may be absent."""

_NEEDS_T1 = re.compile(r"\\(k|dh|th|dj|ng|guil\w+|quote\w+base)\b", re.IGNORECASE)
"""The letters and quotation marks that LaTeX's default font encoding lacks."""

_SAFE_TEXT = re.compile("[\x00-\u0148\u014a-\u017f\u0386-\u038f\u0391-\u03ce\u2000-\u20cf™←-↓]")
"""Latin, Greek, punctuation, indices and currencies, whose macros LaTeX itself has."""

_SAFE_MATHEMATICS = "ϵϑϕϖϱℓ−√∞≈≠≤≥✓✔✗✘"
"""The commonest of the other symbols, which need no package either."""


def escape(text: str) -> str:
    parts = (_macro(character) or character for character in unicodedata.normalize("NFC", text))
    return re.sub("-(?=-)", "-{}", "".join(parts))


def needs(text: str) -> list[str]:
    """What a document must have to print the escaped text, as sentences."""
    characters = sorted(c for c in set(unicodedata.normalize("NFC", text)) if not c.isascii())
    unknown = "".join(c for c in characters if not _macro(c))
    symbols = "".join(
        c
        for c in characters
        if "ensuremath" in _macro(c) and not _SAFE_TEXT.match(c) and c not in _SAFE_MATHEMATICS
    )
    sentences = [
        (symbols, rf"For {symbols[:20]}, the document may need \usepackage{{amsmath,amssymb}}."),
        (unknown, f"For {unknown[:20]}, use XeLaTeX or LuaLaTeX and a font that has them."),
    ]
    return [sentence for present, sentence in sentences if present]


@cache
def _macro(character: str) -> str:
    """Empty for a character that stays as it is."""
    if character in _LACKED:
        return _LACKED[character]
    macro = latexencode.get_builtin_uni2latex_dict().get(ord(character), "")
    if not macro:
        return ""
    if _NEEDS_T1.match(macro):
        return rf"{{\fontencoding{{T1}}\selectfont{macro}}}"
    # The library's other macros, such as those for Cyrillic and script capitals, suppose a package.
    if _SAFE_TEXT.match(character) or ("ensuremath" in macro and "mathscr" not in macro):
        return f"{{{macro}}}" if macro[-1].isalpha() else macro
    return ""
