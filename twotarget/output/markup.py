"""A comparison as Markdown or LaTeX, in which users' text stays text."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from twotarget.errors import InputError
from twotarget.output.comparison import NAMES, Comparison, Entry
from twotarget.output.files import SIGNATURE
from twotarget.output.report import printable

_TEX = (
    {character: rf"\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[*`"}  # These combine with what precedes.
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "|": r"\textbar{}"}
    | {"<": "$<$", ">": "$>$", "≤": r"$\le$", "≥": r"$\ge$", "≈": r"$\approx$", "−": "$-$"}
    | {"±": r"$\pm$", "√": r"$\surd$", "∞": r"$\infty$"}
    # pdfLaTeX knows Greek only as mathematics. Unicode spells one letter differently.
    | {
        letter: rf"$\{(str.title if letter.isupper() else str.lower)(name)}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
        for name in [unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")]
    }
)


def markdown(table: Comparison) -> str:
    def cell(entry: Entry) -> str:
        text = re.sub(r"[\\`*_\[<|&$~]", r"\\\g<0>", printable(entry.text))
        return f"**{text}**" if entry.bold else text

    header, *body = _aligned(table, cell)
    rule = ["-" * (len(text) - 1) + "-:"[i >= NAMES] for i, text in enumerate(header)]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
    return "\n".join([*lines, "", table.caption, ""])


def latex(table: Comparison) -> str:
    """A `tabular` to be `\\input`, which needs no package. The caption is left as a comment."""

    def cell(entry: Entry) -> str:
        text = "".join(_TEX.get(character, character) for character in printable(entry.text))
        text = re.sub("-(?=-)", "-{}", text)
        return rf"\textbf{{{text}}}" if entry.bold else text

    columns = "l" * NAMES + "r" * (len(table.header) - NAMES)
    lines = [f"% {table.caption}", rf"\begin{{tabular}}{{{columns}}}"]
    for row in _aligned(table, cell):
        lines += [r"\hline"] * bool(row[0].strip()) + [" & ".join(row) + r" \\"]
    return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])


def render(table: Comparison, path: Path) -> str:
    """A file's text, in the format that its suffix names."""
    match path.suffix.lower():
        case ".md":
            return f"<!-- {SIGNATURE} -->\n\n{markdown(table)}"
        case ".tex":
            return f"% {SIGNATURE}\n{latex(table)}"
    raise InputError("a table is a .md or .tex file", str(path))


def _aligned(table: Comparison, cell: Callable[[Entry], str]) -> list[list[str]]:
    """Names to the left and numbers to the right, so that the source reads as a table too."""
    rows = [[*map(cell, row)] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        [
            text.ljust(widths[i]) if i < NAMES else text.rjust(widths[i])
            for i, text in enumerate(row)
        ]
        for row in rows
    ]
