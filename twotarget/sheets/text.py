"""From a file's bytes to its text."""

from pathlib import Path
from typing import TextIO

from twotarget.errors import InputError

EXAMINED_BYTES = 2**25
"""How much of a file decides its encoding. Its only accent may come after a million rows."""

_KINDS = {
    "spreadsheet": "a workbook; save its sheet as CSV",
    "gzip": "a gzip archive; unpack it first",
    "/zip": "a zip archive or a workbook; unpack it, or save its sheet as CSV",
    "octet-stream": "binary, like an .xls workbook; save it as CSV",
}
"""What to call a file that is not text, by a part of its media type."""


def open_text(path: Path) -> TextIO:
    import chardet

    with path.open("rb") as file:
        start = file.read(EXAMINED_BYTES)
    found = chardet.detect(
        start,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=EXAMINED_BYTES,
        prefer_superset=False,
    )
    if not found["encoding"]:
        raise not_text(path, str(found["mime_type"]))
    # Escapes keep names apart that differ only in bytes beyond the part that was examined.
    return path.open(encoding=found["encoding"], errors="backslashreplace")


def not_text(path: Path, media_type: str) -> InputError:
    kinds = (kind for part, kind in _KINDS.items() if part in media_type)
    return InputError(f"the file is {next(kinds, f'{media_type}, not CSV')}", str(path))
