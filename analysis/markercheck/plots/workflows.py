"""Diagrams of the three analyses, after Figures 1 to 3 of Gevaert et al. (2008)."""

from itertools import pairwise

from matplotlib.figure import Figure

from ..errors import check_choice
from .style import BLUE, INK, ORANGE, new_figure, styled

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
    figure = new_figure(1.9)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 100), ylim=(-0.4, 1.4))
    axes.set_axis_off()
    figure.set_layout_engine("none")
    places = (7.5, 34, 65, 91)
    lanes = []
    for y, colour, texts in (
        (1, BLUE, ("Pilot\ncohort", *upper)),
        (0, ORANGE, ("Independent\ncohort", *lower)),
    ):
        box = {"boxstyle": "round,pad=0.55", "facecolor": (colour, 0.12), "edgecolor": colour}
        placed = zip(places, texts, strict=False)
        lanes.append([axes.text(x, y, text, ha="center", va="center", bbox=box) for x, text in placed])
    links = [pair for lane in lanes for pair in pairwise(lane)]
    for start, end in [*links, *zip(lanes[0][1:], lanes[1][1:], strict=False)]:
        ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
        arrow = {"arrowstyle": "-|>", "color": INK, **ends}
        axes.annotate("", end.get_position(), start.get_position(), arrowprops=arrow, zorder=4)
    for x, text in zip(places[1:], handed, strict=False):
        axes.text(x + 1, 0.47, text, va="center", style="italic")
    return figure
