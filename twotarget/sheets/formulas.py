"""A spreadsheet would run text that opens like a formula. An apostrophe in front keeps it text."""

import re

_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_ESCAPED = re.compile(r"^'(?='*[=+\-@\t\r])")


def escaped(text: str) -> str:
    return _FORMULA.sub("'", text)


def unescaped(text: str) -> str:
    return _ESCAPED.sub("", text)
