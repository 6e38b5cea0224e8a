"""The one visual style that every figure shares, and how a figure shows itself in Jupyter."""

from base64 import b64encode
from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any, ParamSpec

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, RED, SKY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9"
INK, GREY, PALE = "#222222", "#767676", "#DDDDDD"
PALETTE = (BLUE, ORANGE, GREEN, PINK, RED, SKY, GREY)
MODEL_COLOURS = {"molecular": ORANGE, "clinical": SKY, "combined": BLUE}

# Inches. The book's text column shows a figure of this width at its true type size.
WIDTH = 7.6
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


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draw in the book's style, leaving the user's own matplotlib settings alone."""

    @wraps(draw)
    def draw_in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with mpl.rc_context(RC):
            return draw(*args, **kwargs)

    return draw_in_style


def render(figure: Figure, kind: str) -> bytes:
    """Draw a figure as a "png" or "svg" file. Ticks are made only now, so the style applies here too."""
    file = BytesIO()
    with mpl.rc_context(RC):
        figure.savefig(file, format=kind, dpi=DOTS_PER_INCH, metadata={"Date": None})
    return file.getvalue()


class Plot(Figure):
    """A figure that Jupyter shows without pyplot's help, and that remembers what it showed."""

    _shown = b""

    @property
    def shown(self) -> bytes:
        """The PNG that Jupyter has shown; empty if there is none, or the figure has changed since."""
        return b"" if self.stale else self._shown

    def _ipython_display_(self) -> None:
        from IPython.display import display

        self._shown, self.stale = render(self, "png"), False
        size = {"width": round(self.get_figwidth() * PIXELS_PER_INCH)}
        bundle = {"image/png": b64encode(self._shown).decode(), "text/plain": repr(self)}
        display(bundle, raw=True, metadata={"image/png": size})


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """Make an empty figure that pyplot does not track."""
    return Plot(figsize=(width, height), layout="constrained")
