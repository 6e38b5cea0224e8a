"""Figures of two-colour arrays before and after normalisation."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..errors import InputError
from ..expression.two_colour import Normalised
from .style import BLUE, GREY, INK, RED, by_width, new_figure, new_panels, styled

_DOTS: dict[str, Any] = {"alpha": 0.3, "linewidths": 0, "rasterized": True}


@styled
def ma_plots(result: Normalised, *, max_arrays: int = 4) -> Figure:
    """Plot log ratio against intensity for the first arrays: above with the lowess curve, below without."""
    shown = result.arrays.head(max_arrays)
    figure = new_figure(by_width(4.4, 0.4 + 1.9 * len(shown)))
    # On a phone each array has a row instead of a column.
    shape = by_width((2, len(shown)), (len(shown), 2))
    grid = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False)
    for at, (before, after) in enumerate(by_width(grid.T, grid)):
        a, raw, ratios = result.intensity[:, at], result.raw[:, at], result.ratios[:, at]
        before.scatter(a, raw, color=GREY, s=2, **_DOTS)
        before.plot(np.sort(a), (raw - ratios)[np.argsort(a)], color=RED, linewidth=1.6)
        before.set_title(f"Array {shown.index[at]}\nsample in {shown['dye'].iloc[at]}")
        after.scatter(a, ratios, color=BLUE, s=2, **_DOTS)
        for axes in (before, after):
            axes.axhline(0, color=INK, linewidth=0.6)
        if by_width(at == 0, True):
            before.set_ylabel("Before")
            after.set_ylabel("After")
    figure.supylabel("M = log₂(Cy5 / Cy3)", fontsize="medium")
    figure.supxlabel("A = mean log₂ intensity of the two dyes", fontsize="medium")
    return figure


@styled
def dye_swap(result: Normalised) -> Figure:
    """Plot the first dye-swap pair's ratios against each other, before and after normalisation."""
    if result.swapped_pair is None:
        raise InputError("No sample was hybridised in both dyes, so there is no dye swap to plot.")
    first, second = (number - 1 for number in result.swapped_pair)
    ylabel = f"log₂(Cy5 / Cy3), array {second + 1}: sample in Cy3"
    figure, panels = new_panels(2, 3.6, ylabel=ylabel, sharey=True)
    panels[1].sharex(panels[0])
    stages = (("Before", result.raw, GREY), ("After", result.ratios, BLUE))
    for axes, (title, ratios, colour) in zip(panels, stages, strict=True):
        axes.scatter(ratios[:, first], ratios[:, second], color=colour, s=4, **_DOTS)
        axes.axline((0, 0), slope=-1, color=RED, linewidth=1, linestyle="--", label="Perfect reversal")
        axes.axhline(0, color=INK, linewidth=0.6)
        axes.axvline(0, color=INK, linewidth=0.6)
        axes.set(title=title, xlabel=f"log₂(Cy5 / Cy3), array {first + 1}: sample in Cy5")
    panels[1].legend(loc="upper right")
    return figure
