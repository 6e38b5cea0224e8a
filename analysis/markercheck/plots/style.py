"""The one visual style that every figure shares, and how a figure shows itself in Jupyter and on a phone.

A `styled` function is called a second time for a phone, where `new_figure` is half as wide, `new_panels`
and `new_rows` stack their panels, and `by_width` settles the rest. No type is smaller than 8 points::

    figure, (left, right) = new_panels(2, height=3)
    left.set_title(wrap(name, 30))
    figure.legend(loc="outside lower center", ncols=by_width(4, 2))
"""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial, wraps
from io import BytesIO
from itertools import pairwise
from textwrap import TextWrapper
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, RED, SKY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9"
INK, GREY, PALE = "#222222", "#767676", "#DDDDDD"
PALETTE = (BLUE, ORANGE, GREEN, PINK, RED, SKY, GREY)
MODEL_COLOURS = {"molecular": ORANGE, "clinical": SKY, "combined": BLUE}

# Inches. The book's text column, and a phone's, show figures of these widths at their true type size.
WIDTH, NARROW_WIDTH = 7.6, 3.8
LINE_HEIGHT = 0.15
# Twice a web page's, so that type is sharp on a fine screen.
DOTS_PER_INCH, PIXELS_PER_INCH = 192, 96

RC: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # Searching for each title's place would take a fifth of the drawing.
    "font.size": 9.5,
    "grid.color": PALE,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "svg.hashsalt": "markercheck",
    # A column named a$b$ is a name, not mathematics.
    "text.parse_math": False,
    "text.color": INK,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
}

Arguments = ParamSpec("Arguments")
Choice = TypeVar("Choice")
_narrow = ContextVar("narrow", default=False)


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draw in the book's style, leaving the user's own matplotlib settings alone."""

    @wraps(draw)
    def draw_in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with mpl.rc_context(RC):
            figure = draw(*args, **kwargs)
        # Matplotlib breaks these at the figure's edge, but misplaces turned text and reads a$b$ as maths.
        for text in (*figure.texts, *(axes.xaxis.label for axes in figure.axes)):
            text.set_wrap(not text.get_rotation() and "$" not in text.get_text())
        if isinstance(figure, Plot):
            figure.redraw = partial(draw_in_style, *args, **kwargs)
        return figure

    return draw_in_style


def render(figure: Figure, kind: str, *, settled: bool = False) -> bytes:
    """Draw a figure as a "png" or "svg" file, after laying it out unless an earlier call has `settled` that.

    Ticks are made only now, so the style applies here too.
    """
    file, layout, dpi = BytesIO(), figure.get_layout_engine(), figure.dpi
    # Drawing marks a figure as stale, though it is no edit.
    on_edit, figure.stale_callback = figure.stale_callback, None
    with mpl.rc_context(RC):
        # Left to itself, savefig would draw everything once more just to reach the layout.
        figure.set_dpi(DOTS_PER_INCH)
        if layout and figure.axes and not settled:
            layout.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(file, format=kind, dpi=DOTS_PER_INCH, metadata={"Date": None})
    figure.set(dpi=dpi, layout_engine=layout)
    figure.stale_callback = on_edit
    return file.getvalue()


class Plot(Figure):
    """A figure that Jupyter shows without pyplot's help.

    Until it is edited, it remembers the PNG that was `shown` and how to `redraw` itself.
    """

    shown = b""
    redraw: Callable[[], Figure] | None = None

    def narrow(self) -> Figure | None:
        """Draw the figure again for a phone, unless it was made or edited by hand."""
        token = _narrow.set(True)
        try:
            return self.redraw() if self.redraw else None
        finally:
            _narrow.reset(token)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"redraw": None}  # type: ignore[operator]

    def _forget(self, stale: bool) -> None:
        self.shown, self.redraw = b"", None

    def _ipython_display_(self) -> None:
        from IPython.display import display

        self.shown = render(self, "png")
        size = {"width": round(self.get_figwidth() * PIXELS_PER_INCH)}
        bundle = {"image/png": b64encode(self.shown).decode(), "text/plain": repr(self)}
        display(bundle, raw=True, metadata={"image/png": size})


def by_width(wide: Choice, narrow: Choice) -> Choice:
    """Choose `narrow` while drawing for a phone, and `wide` otherwise."""
    return narrow if _narrow.get() else wide


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """Make an empty figure that pyplot does not track."""
    figure = Plot(figsize=(by_width(width, min(width, NARROW_WIDTH)), height), layout="constrained")
    FigureCanvasAgg(figure)  # With one canvas, the layout and the PNG measure each text only once.
    figure.stale_callback = Plot._forget  # type: ignore[assignment]
    return figure


def new_panels(
    count: int, height: float, *, across: int | None = None, ylabel: str = "", sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """Make panels in rows of this `height`: by default all side by side, and stacked on a phone."""
    across = min(across or by_width(count, 1), count)
    down = -(-count // across)
    figure = new_figure(height * down)
    grid = figure.subplots(down, across, sharey=sharey, squeeze=False)
    for axes in grid[:, 0]:
        axes.set_ylabel(ylabel)
    for axes in grid.flat[count:]:
        axes.remove()
    return figure, list(grid.flat[:count])


def new_rows(
    names: Iterable[object], count: int = 1, *, pitch: float = 0.21, margin: float = 1.0
) -> tuple[Figure, list[Axes]]:
    """Make panels with a row for each name, at 0, 1, … from the top, and room for names that wrap."""
    labels = [wrap(name, by_width(40 if count < 3 else 19, 22)) for name in names]
    lines = [label.count("\n") + 1 for label in labels]
    pitch = max(
        [pitch, *(LINE_HEIGHT * (upper + lower) / 2 + 0.04 for upper, lower in pairwise([1, *lines]))]
    )
    figure, panels = new_panels(count, margin + pitch * len(labels), sharey=True)
    for axes in panels:
        axes.set_yticks(range(len(labels)), labels)
    panels[0].set_ylim(max(len(labels), 1) - 0.4, -0.6)
    return figure, panels


class _NameWrapper(TextWrapper):
    # A hyphen may end a line, but a minus sign stays with its number.
    wordsep_re = re.compile(r"( |(?<=[_=/])|(?<=[^\W_]-)(?!\d))")


def wrap(name: object, width: int) -> str:
    """Break a name into lines of at most `width` characters, between its words where possible."""
    return _NameWrapper(width).fill(str(name))
