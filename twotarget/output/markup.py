"""A comparison as Markdown or LaTeX, in which users' text stays text."""

import re
from collections.abc import Callable
from pathlib import Path

from twotarget.errors import InputError
from twotarget.output import tex
from twotarget.output.comparison import NAMES, Comparison, Entry
from twotarget.output.files import SIGNATURE
from twotarget.output.report import printable


def markdown(table: Comparison) -> str:
    def cell(entry: Entry) -> str:
        text = re.sub(r"[\\`*_\[<|&$~]", r"\\\g<0>", printable(entry.text))
        return f"**{text}**" if entry.bold else text

    header, *body = _aligned(table, cell)
    rule = ["-" * (len(text) - 1) + "-:"[i >= NAMES] for i, text in enumerate(header)]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
    return "\n".join([*lines, "", table.caption, ""])


def latex(table: Comparison) -> str:
    """A `tabular` to be `\\input`. Comments give its caption, and anything that it needs."""

    def cell(entry: Entry) -> str:
        text = tex.escape(printable(entry.text))
        return rf"\textbf{{{text}}}" if entry.bold else text

    columns = "l" * NAMES + "r" * (len(table.header) - NAMES)
    comments = [f"% {text}" for text in (table.caption, *latex_needs(table))]
    lines = [*comments, rf"\begin{{tabular}}{{{columns}}}"]
    for row in _aligned(table, cell):
        lines += [r"\hline"] * bool(row[0].strip()) + [" & ".join(row) + r" \\"]
    return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])


def latex_needs(table: Comparison) -> list[str]:
    """What a document must have for the table's labels, as sentences."""
    return tex.needs(" ".join(printable(entry.text) for row in table.rows for entry in row))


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
