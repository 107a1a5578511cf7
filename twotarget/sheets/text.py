"""From a file's bytes to its text."""

import unicodedata
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TextIO

lazy import chardet

from twotarget.errors import InputError

EXAMINED_BYTES = 2**25
"""How much of a file decides its encoding. Its only accent may come after a million rows."""

_CODE_PAGES = (
    ("cp1252", "cp1250", "cp1254"),  # Western and Central European, and Turkish.
    ("cp1257", "cp1258"),  # Baltic and Vietnamese, for letters that those lack.
    ("cp1251", "koi8-r", "koi8-u", "cp1253", "cp1255", "cp1256", "cp874", "tis-620"),
    ("cp932", "shift_jis_2004", "euc_jis_2004", "gb18030", "big5hkscs", "cp949", "euc_kr"),
)
"""In order, since the later ones can write the earlier ones' letters too, but seldom do."""

_KINDS = {
    "spreadsheet": "a workbook; save its sheet as CSV",
    "gzip": "a gzip archive; unpack it first",
    "bzip2": "a bzip2 archive; unpack it first",
    "x-xz": "an xz archive; unpack it first",
    "zstd": "a Zstandard archive; unpack it first",
    "x-tar": "a tar archive; unpack it first",
    "/zip": "a zip archive or a workbook; unpack it, or save its sheet as CSV",
    "octet-stream": "binary, like an .xls workbook or an archive; save it as CSV",
}
"""What to call a file that is not text, by a part of its media type."""


def open_text(path: Path, headings: Iterable[str]) -> TextIO:
    """`headings` are those that the caller will look for.

    A few accents among digits cannot show an encoding: "försök" is valid Big5. So chardet chooses
    only among the encodings that suit the headings.
    """
    suitable = _code_pages_for("".join(headings))
    with path.open("rb") as file:
        start = file.read(EXAMINED_BYTES)
    if start.startswith(b"\x1f\x8b\x08"):  # chardet takes a short gzip file for UTF-16.
        raise _not_text(path, "gzip")
    found = chardet.detect(
        start,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=EXAMINED_BYTES,
        prefer_superset=False,
        exclude_encodings=set(chain(*_CODE_PAGES)) - set(suitable) or None,
        no_match_encoding=suitable[0],
    )
    if not found["encoding"]:
        raise _not_text(path, str(found["mime_type"]))
    # Escapes keep names apart that differ only in bytes beyond the part that was examined.
    return path.open(encoding=found["encoding"], errors="backslashreplace")


def refuse_binary(path: str, file: TextIO) -> None:
    """For a file that made no sense as text. Almost any few bytes decode to something."""
    file.seek(0)
    start = file.read(4096)
    # Control, private and unassigned characters are rare in text, and a tenth of random bytes.
    odd = sum(unicodedata.category(c) in ("Cc", "Co", "Cn") and not c.isspace() for c in start)
    if odd > len(start) / 100:
        raise _not_text(path, "octet-stream")


def _not_text(path: Path | str, media_type: str) -> InputError:
    kinds = (kind for part, kind in _KINDS.items() if part in media_type)
    return InputError(f"the file is {next(kinds, f'{media_type}, not CSV')}", str(path))


def _code_pages_for(text: str) -> list[str]:
    """Those of the first group that can write the text. Plain ASCII rules none out."""
    text = unicodedata.normalize("NFC", text)
    for group in [] if text.isascii() else _CODE_PAGES:
        if able := [page for page in group if text.encode(page, "ignore").decode(page) == text]:
            return able
    return list(chain(*_CODE_PAGES))
