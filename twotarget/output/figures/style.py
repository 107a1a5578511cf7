"""The look that all figures share, and their bytes."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from twotarget.errors import InputError
from twotarget.output.figures import fonts
from twotarget.output.files import SIGNATURE

# Okabe and Ito's colour-blind-safe palette without its yellow, then four of Tol's muted one.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#882255", "#999933", "#44AA99", "#555555"),
)
MARKERS = "os^DvP<X>hp"

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "0.92",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # Venues reject Type 3 fonts.
    "svg.fonttype": "none",
    "svg.hashsalt": "twotarget",
}
_METADATA: dict[str, dict[str, str | None]] = {
    ".png": {"Software": SIGNATURE},
    ".pdf": {"Creator": SIGNATURE, "CreationDate": None},
    ".svg": {"Creator": SIGNATURE, "Date": None},
}


class StyledFigure(Figure):
    """Keeps its look whenever it is drawn, since matplotlib reads many settings only then."""

    def draw(self, renderer: RendererBase) -> None:
        with _styled():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """For a notebook, which knows how to show a figure only once pyplot has been used."""
        self.savefig(buffer := io.BytesIO(), format="png", dpi=110)
        return buffer.getvalue()


@contextmanager
def new_figure(**options: Any) -> Iterator[Figure]:
    """An empty figure, to be filled inside the block."""
    with _styled():
        yield (figure := StyledFigure(**options))
        fonts.cover(figure)


@contextmanager
def _styled() -> Iterator[None]:
    """Our settings over matplotlib's defaults, whatever the user's own are."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # `fonts` has said so once.
        yield


def render(figure: Figure, path: Path) -> bytes:
    """The figure, in the format that the path's suffix names."""
    if (suffix := path.suffix.lower()) not in _METADATA:
        raise InputError("a figure is a .png, .pdf or .svg file", str(path))
    figure.savefig(buffer := io.BytesIO(), format=suffix[1:], metadata=_METADATA[suffix])
    return buffer.getvalue()
