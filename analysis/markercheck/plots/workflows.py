"""Diagrams of the three analyses, after Figures 1 to 3 of Gevaert et al. (2008)."""

from itertools import pairwise

from matplotlib.figure import Figure
from matplotlib.text import Text

from ..errors import check_choice
from .style import BLUE, INK, ORANGE, by_width, new_figure, styled, wrap

# The pilot's two steps, what each hands down, and the independent cohort's three.
_TRAIN = "Scale the genes and\ntrain the LS-SVM"
_CALL = (
    ("gene list", "frozen model"),
    ("Take the same genes", "Call each sample", "Compare with\nthe true class"),
)
_STEPS = {
    "projection": (
        ("Rank genes across classes\n(Kruskal-Wallis), keep the top", "Find three principal\ncomponents"),
        ("gene list", "components"),
        ("Take the same genes", "Project each sample", "Near its\nown class?"),
    ),
    "classifier": (("Rank genes between two\nclasses (Wilcoxon), keep the top", _TRAIN), *_CALL),
    "gene-set": (("Match a published gene list\nto symbols and probes", _TRAIN), *_CALL),
}


@styled
def workflow(analysis: str) -> Figure:
    """Draw what flows from the pilot to the independent cohort: "projection", "classifier" or "gene-set"."""
    check_choice("analysis", analysis, _STEPS)
    upper, handed, lower = _STEPS[analysis]
    figure = new_figure(by_width(1.9, 3.8))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    figure.set_layout_engine("none")
    places = by_width((0.075, 0.34, 0.65, 0.91), (0.1, 0.37, 0.67, 0.9))

    def write(text: str, along: float, across: float) -> Text:
        """Place text on lanes that run to the right, or downwards on a phone."""
        position = by_width((along, 1 - across), (across, 1 - along))
        return axes.text(*position, by_width(text, wrap(text, 15)), ha="center", va="center")

    lanes = []
    for across, colour, texts in (
        (by_width(0.22, 0.19), BLUE, ("Pilot\ncohort", *upper)),
        (by_width(0.78, 0.81), ORANGE, ("Independent\ncohort", *lower)),
    ):
        lanes.append([write(text, along, across) for along, text in zip(places, texts, strict=False)])
        for step in lanes[-1]:
            step.set_bbox({"boxstyle": "round,pad=0.55", "facecolor": (colour, 0.12), "edgecolor": colour})
    links = [pair for lane in lanes for pair in pairwise(lane)]
    for start, end in [*links, *zip(lanes[0][1:], lanes[1][1:], strict=False)]:
        ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
        arrow = {"arrowstyle": "-|>", "color": INK, **ends}
        axes.annotate("", end.get_position(), start.get_position(), arrowprops=arrow, zorder=4)
    for along, text in zip(places[1:], handed, strict=False):
        label = write(text, along + by_width(0.01, -0.03), by_width(0.52, 0.5))
        label.set(style="italic", ha=by_width("left", "center"))
    return figure
