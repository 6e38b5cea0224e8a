"""Figures about single markers: the outcome by group, and the shape of the effect."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ..cohort import Cohort
from ..errors import InputError
from ..outcome import Outcome
from ..shuffle.markers import marker_groups
from ..survival.curves import cumulative_incidence
from .cox import log_ticks, thinned
from .style import BLUE, GREY, INK, LINE_HEIGHT, PALETTE, SKY, by_width, new_figure, new_panels, styled, wrap

_SHARES = ["incidence", "lower", "upper"]
_LINE_STYLES = ("-", "--", "-.", ":")
Groups = dict[object, Outcome]


def _groups(cohort: Cohort, values: ArrayLike) -> Groups:
    """Give the outcomes of each third or level."""
    groups = marker_groups(pd.Series(values)).cat.remove_unused_categories()
    return {level: cohort.observed.take((groups == level).to_numpy()) for level in groups.cat.categories}


def _named(level: object) -> str:
    return wrap(f"{level:g}" if isinstance(level, float) else level, 16)


def _lines(level: object) -> int:
    return _named(level).count("\n") + 1


def _shares(groupings: dict[str, Groups]) -> Figure:
    lines = max(sum(map(_lines, groups)) + len(groups) for groups in groupings.values())
    figure, panels = new_panels(len(groupings), 0.9 + 1.3 * LINE_HEIGHT * lines, across=by_width(2, 1))
    for axes, (title, groups) in zip(panels, groupings.items(), strict=True):
        for level, members in groups.items():
            share, lower, upper = 100 * members.incidence()[_SHARES].iloc[0]
            label = f"{_named(level)}\n({members.event.sum():,} of {len(members):,})"
            axes.barh(label, share, 0.6, color=SKY)
            axes.hlines(label, lower, upper, color=INK)
        axes.set(title=wrap(title, 24), xlabel="Had the event (%)", ylim=(len(groups) - 0.5, -0.5))
    top = max(axes.get_xlim()[1] for axes in panels)
    for axes in panels:
        axes.set_xlim(0, top)
    return figure


def _curves(axes: Axes, cohort: Cohort, groups: Groups) -> None:
    # With a competing event, those who are left are not all event-free, so the curves rise.
    rising = cohort.competing is not None
    for number, (level, members) in enumerate(groups.items()):
        curve, colour = members.incidence(), PALETTE[number]
        curve = 100 * curve.loc[(curve["events"] > 0) | (curve.index == members.time.max()), _SHARES]
        curve = curve.iloc[thinned(len(curve))]
        curve, start = (curve, 0) if rising else (100 - curve, 100)
        steps = [0, *curve.index], [start, *curve["incidence"]]
        axes.step(*steps, where="post", color=colour, ls=_LINE_STYLES[number % 4], label=_named(level))
        axes.fill_between(curve.index, curve["lower"], curve["upper"], step="post", fc=colour, alpha=0.12)
    axes.set(xlabel=f"Time ({cohort.time_unit})", ylim=(0, None if rising else 102))
    axes.set_ylabel("Had the event (%)" if rising else "Event-free (%)")


def _at_risk(axes: Axes, groups: Groups, times: list[float]) -> None:
    heights = np.array([_lines(level) for level in groups])
    places = heights.cumsum() - heights / 2
    for place, members in zip(places, groups.values(), strict=True):
        for time in times:
            axes.text(time, place, f"{(members.time >= time).sum()}", ha="center", va="center", size=8.5)
    axes.set(xticks=[], ylim=(heights.sum(), 0), frame_on=False)
    axes.set_yticks(places, map(_named, groups))
    axes.tick_params(length=0)
    axes.set_title("Patients at risk", size=8.5, weight="normal", pad=2)


@styled
def marker_curves(cohort: Cohort, markers: list[str]) -> Figure:
    """Draw Kaplan-Meier curves by thirds or levels of each marker, with 95% bands and the numbers at risk.

    With a competing event they are Aalen-Johansen curves. A yes/no outcome gets each group's share instead.
    """
    groupings = {name: _groups(cohort, cohort.data[name]) for name in markers}
    if cohort.yes_no:
        return _shares(groupings)
    lines = max(sum(map(_lines, groups)) for groups in groupings.values())
    across = min(len(markers), by_width(2, 1))
    down, heights = -(-len(markers) // across), [1.8, 1.2 * LINE_HEIGHT * lines]
    figure = new_figure(down * (sum(heights) + 1))
    grid = figure.add_gridspec(2 * down, across, height_ratios=heights * down)
    end = cohort.time.max()
    times = [time for time in MaxNLocator(5).tick_values(0, end) if 0 <= time <= end]
    for number, (name, groups) in enumerate(groupings.items()):
        row, column = divmod(number, across)
        above, below = (figure.add_subplot(grid[2 * row + part, column]) for part in (0, 1))
        _curves(above, cohort, groups)
        _at_risk(below, groups, times)
        above.set(title=wrap(name, 28), xticks=times, xlim=below.set_xlim(-0.08 * end, 1.04 * end))
        above.legend(fontsize=8.5, loc="best").set_in_layout(False)
    top = max(above.get_ylim()[1] for above in figure.axes[::2])
    for above in figure.axes[::2]:
        above.set_ylim(0, top)
    return figure


@styled
def kaplan_meier(cohort: Cohort, by: str | dict[str, ArrayLike]) -> Figure:
    """Draw survival curves with 95% bands beside their log-log plot.

    `by` is one of the cohort's variables, or titles with a value for each patient: a row for each.
    With a competing event the curves are Aalen-Johansen's, beside the cause-specific cumulative hazard.
    """
    if cohort.yes_no:
        raise InputError("A yes/no outcome has no follow-up, so there are no curves to draw.")
    groupings = {name: cohort.data[name] for name in cohort.resolve(by)} if isinstance(by, str) else by
    figure, panels = new_panels(2 * len(groupings), by_width(2.0, 2.8), across=by_width(2, 1))
    start, end = np.quantile(cohort.time[cohort.time > 0], 0.01) / 1.5, cohort.time.max()
    anchor = by_width((1, 0.5), (0.5, -0.35))
    for left, right, (title, values) in zip(panels[::2], panels[1::2], groupings.items(), strict=True):
        groups = _groups(cohort, values)
        _curves(left, cohort, groups)
        left.set(title=wrap(title, 30), xlim=(0, end))
        for line, (level, members) in zip(left.lines, groups.items(), strict=True):
            share = cumulative_incidence(members.time, members.event)["incidence"]
            share = share[share.between(0, 1, "neither") & (share.index > 0)]
            height = np.log(-np.log(1 - share.iloc[thinned(len(share))]))
            label = f"{_named(level)} ({members.event.sum():,}/{len(members):,})"
            colour, dashes = line.get_color(), line.get_linestyle()
            right.step(height.index, height, where="post", color=colour, linestyle=dashes, label=label)
        right.legend(
            title="Events/patients", loc=by_width("center left", "upper center"), bbox_to_anchor=anchor
        )
        right.set(xscale="log", xlim=(start, end), xlabel=f"Time ({cohort.time_unit}, log scale)")
        right.set_ylabel("log(−log survival)" if cohort.competing is None else "log(cumulative hazard)")
        log_ticks(right.xaxis)
    return figure


@styled
def marker_shapes(shapes: dict[str, pd.DataFrame]) -> Figure:
    """Draw the curves that `markercheck.marker_shapes` gives, spaced by percentile, with 95% bands."""
    ratio = "odds_ratio" if any("odds_ratio" in curve for curve in shapes.values()) else "hazard_ratio"
    label = f"Adjusted {ratio.replace('_', ' ')}"
    figure, panels = new_panels(len(shapes), 2.3, across=by_width(2, 1), ylabel=label)
    for axes, (name, curve) in zip(panels, shapes.items(), strict=True):
        axes.plot(curve[ratio], color=BLUE)
        axes.fill_between(curve.index, curve["lower"], curve["upper"], fc=BLUE, alpha=0.15)
        axes.axhline(1, color=GREY, linewidth=0.8, zorder=0)
        low, high = np.clip([min(curve["lower"].min(), 0.8), max(curve["upper"].max(), 1.25)], 0.01, 100)
        axes.set(yscale="log", ylim=(low / 1.05, high * 1.05), title=wrap(name, 28))
        log_ticks(axes.yaxis)
        ticks = curve["value"][[5, 25, 50, 75, 95]]
        written = ticks.map(lambda value: f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}")
        written = written.iloc[:: 1 if written.str.len().max() <= 6 else 2]
        axes.set_xticks(written.index, [f"{value}\n{share}%" for share, value in written.items()])
        axes.set_xlabel("Value, and its percentile")
    return figure
