"""Lists and arguments as people write them, cut into their parts."""

import re
from typing import NamedTuple

from twotarget.config.document import MAX_DEPTH, Node
from twotarget.errors import quote

GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_TOKEN = re.compile(r""" "(?:[^"\\]|\\.)*" | (?<![^\s=,(\[])'[^']*' | [()\[\],] """, re.VERBOSE)
_CALL = re.compile(r"([^()]+)(?:\((.*)\))?", re.DOTALL)
_KEYWORD = re.compile(r"(\w+)\s*=(.*)", re.DOTALL)


class Argument(NamedTuple):
    keyword: str
    """Empty if it is given by position."""

    text: str


def call(text: str) -> tuple[str, list[str]] | None:
    """The name and the arguments in `ucb(10, c=2)` or `greedy`, or None for anything else."""
    if not (match := _CALL.fullmatch(text)):
        return None
    inside = (match[2] or "").strip()
    return match[1], split(inside.rstrip(",")) if inside else []


def argument(text: str) -> Argument:
    match = _KEYWORD.fullmatch(text)
    return Argument(match[1], match[2].strip()) if match else Argument("", text)


def split(text: str) -> list[str]:
    """Cut at the commas that are outside brackets and quotes."""
    depth, cuts = 0, [-1]
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if token[0] == "," and depth == 0:
            cuts.append(token.start())
    return [text[a + 1 : b].strip() for a, b in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def parse(text: str, at: Node, depth: int = 0) -> Node:
    """An argument of a call: a list in brackets, text in quotes, or anything else."""
    if text[:1] + text[-1:] == "[]" and depth < MAX_DEPTH:
        return at.with_value([parse(part, at, depth + 1) for part in split(text[1:-1]) if part])
    if len(text) > 1 and text[0] == text[-1] in "\"'":
        return at.with_value(re.sub(r'\\(["\\])', r"\1", text[1:-1]))
    return at.with_value(text)


def items(node: Node) -> list[Node]:
    """One value or several, as a list."""
    if isinstance(node.value, dict):
        return [node]
    if isinstance(node.value, str):
        if GROUPED.fullmatch(node.text) and not node.where.startswith("--"):
            raise node.refuse(
                f"{quote(node.text)} may hold a thousands separator; "
                f"write {node.text.replace(',', '')} for one number, or [{node.text}] for several"
            )
        found = [node.with_value(part) for part in split(node.text.rstrip(","))]
    else:
        found = list(node.value)
    if not found:
        raise node.refuse("the list is empty")
    for item in found[1:]:
        if isinstance(item.value, str) and re.fullmatch(r"0\d\d", item.value):
            raise item.refuse(
                f'"{item.value}" after a comma looks like a thousands separator; write 10000 or 1e4'
            )
    return found
