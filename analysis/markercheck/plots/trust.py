"""Figures of the simulation studies: false positives, power and the size of a study."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import special

from ..shuffle.schemes import SCHEMES
from ..simulation.calibration import SELECTIONS
from ..simulation.planning import Plan
from ..simulation.runs import LEVEL, PAPER, PRIMARY, Simulation
from .style import BLUE, GREEN, GREY, INK, ORANGE, PALE, RED, SKY, new_figure, styled


def _dots(
    axes: Axes, rates: pd.DataFrame, rows: np.ndarray, colour: str, marker: str, label: str = ""
) -> None:
    axes.hlines(rows, rates["lower"], rates["upper"], color=colour, linewidth=1.2)
    axes.plot(rates["rate"], rows, marker, color=colour, markersize=4, label=label, clip_on=False)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


@styled
def false_positives(rates: pd.DataFrame) -> Figure:
    """Draw the rates of `judge_levels`: a panel for each kind of selection, and one for the primary test."""
    scenarios = rates.index.unique("scenario")
    figure, rows = new_figure(4.6), np.arange(len(scenarios))
    panels, by_test = figure.subplots(1, 4, sharey=True), rates.swaplevel()
    for axes, selection in zip(panels, SELECTIONS, strict=False):
        for shift, scheme, colour, marker in zip(
            (-0.22, 0, 0.22), SCHEMES, (BLUE, ORANGE, GREEN), "osD", strict=True
        ):
            _dots(
                axes,
                by_test.loc[f"{selection}, {scheme}"],
                rows + shift,
                colour,
                marker,
                f"Shuffling {scheme}",
            )
    _dots(panels[3], by_test.loc[PRIMARY], rows, INK, "o")
    for row in rows[by_test.loc["No selection, rows", "rate"].isna()]:
        panels[0].text(0.01, row, "cannot be fitted", color=GREY, va="center", backgroundcolor="w")
    shared = max(0.1, *(panels[k].get_xlim()[1] for k in (0, 2, 3)))
    for axes, title in zip(panels, [*SELECTIONS, PRIMARY], strict=True):
        axes.axvline(LEVEL, color=GREY, linestyle=":", zorder=0)
        axes.set(title=title, xlim=(0, None if axes is panels[1] else shared))
    panels[0].set_yticks(rows, [name.replace(" than", "\nthan") for name in scenarios])
    panels[0].invert_yaxis()
    figure.supxlabel("Simulated cohorts with p ≤ 0.05, though the markers add nothing", size="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@styled
def false_alarm_bars(rates: pd.DataFrame) -> Figure:
    """Draw one bar for each test's ``rate``, with its interval from ``lower`` to ``upper``."""
    figure = new_figure(1.9)
    axes, rows = figure.subplots(), np.arange(len(rates))
    axes.barh(rows, rates["rate"], 0.62, color=np.where(rates["lower"] > 2 * LEVEL, RED, SKY))
    axes.hlines(rows, rates["lower"], rates["upper"], color=INK, linewidth=1)
    for row, rate, upper in zip(rows, rates["rate"], rates["upper"], strict=True):
        axes.annotate(
            f"{rate:.0%}", (upper, row), (5, 0), textcoords="offset points", va="center", weight="bold"
        )
    axes.axvline(LEVEL, color=INK, linestyle=":", linewidth=1)
    axes.set_yticks(rows, rates.index, size="medium")
    axes.set(xlabel="Simulated cohorts in which useless markers reach p ≤ 0.05", ylim=(len(rows) - 0.5, -0.5))
    axes.margins(x=0.1)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


@styled
def pvalue_quantiles(simulation: Simulation) -> Figure:
    """Draw a QQ plot of the calibration study's p-values for each scenario, on logarithmic axes."""
    scenarios = simulation.pvalues.groupby("scenario", sort=False)
    figure = new_figure(6.8)
    panels = figure.subplots(3, 3).ravel()
    lines = {
        f"{selection}, {scheme}": {"color": colour, "linestyle": dashes}
        for (selection, colour), (scheme, dashes) in product(
            zip(SELECTIONS, (SKY, RED, GREEN), strict=True), zip(SCHEMES, ("-", "--", ":"), strict=True)
        )
    } | {PRIMARY: {"color": INK}}
    for axes, (scenario, pvalues) in zip(panels, scenarios, strict=False):
        ranks = np.geomspace(0.005, 1, 60) * len(pvalues)
        band = (special.betaincinv(ranks, len(pvalues) + 1 - ranks, end) for end in (0.025, 0.975))
        axes.fill_between(ranks / len(pvalues), *band, color=PALE, linewidth=0)
        for test, look in lines.items():
            # A Monte Carlo p-value takes few values, so each is drawn once, at the share that reach it.
            reaching = pvalues[test].value_counts(normalize=True).sort_index().cumsum()
            axes.plot(reaching, reaching.index, linewidth=1.1, label=test, **look)
        axes.set(title=scenario, xscale="log", yscale="log", xlim=(0.01, 1), ylim=(0.01, 1))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([0.01, 0.05, 0.2, 1], ["0.01", "0.05", "0.2", "1"])
        axes.minorticks_off()
    for axes in panels[len(scenarios) :]:
        axes.set_axis_off()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="center", bbox_to_anchor=(0.7, 0.2), ncols=2)
    figure.supxlabel("The p-value that an exact test would have at the same rank", size="medium")
    figure.supylabel("The p-value in simulated cohorts", size="medium")
    return figure


@styled
def power_by_signal(rates: pd.DataFrame, target: float) -> Figure:
    """Draw each test's power in a panel for each scenario, against `target` times the paper's test."""
    scenarios = rates.groupby("scenario", sort=False)
    figure = new_figure(4.6)
    panels = figure.subplots(2, 2, sharex=True, sharey=True).ravel()
    for axes, (scenario, panel) in zip(panels, scenarios, strict=True):
        panel = panel.droplevel("scenario")
        for row, test in enumerate(panel.index):
            _dots(
                axes, panel.loc[[test]], np.array([row]), {PRIMARY: BLUE, PAPER: ORANGE}.get(test, GREY), "o"
            )
        axes.axvline(target * panel["rate"][PAPER], color=ORANGE, linestyle="--", linewidth=1, zorder=0)
        axes.set_yticks(range(len(panel)), panel.index)
        axes.set(title=scenario, xlim=(0, 1), ylim=(len(panel) - 0.5, -0.5))
    figure.supxlabel("Power: simulated cohorts with p ≤ 0.05", size="medium")
    return figure


@styled
def power_by_size(plan: Plan) -> Figure:
    """Draw the primary test's power against the number of patients, with a line for each gain."""
    figure = new_figure(3.8)
    axes = figure.subplots()
    for number, (gain, curve) in enumerate(plan.curves.groupby("gain")):
        sizes = curve.index.get_level_values("patients")
        (line,) = axes.plot(
            sizes, curve["rate"], marker="osD^v"[number % 5], label=f"{gain:g}", clip_on=False
        )
        axes.fill_between(
            sizes, curve["lower"], curve["upper"], color=line.get_color(), alpha=0.15, linewidth=0
        )
    axes.axhline(plan.power, color=GREY, linestyle=":")
    axes.set(xscale="log", ylim=(0, 1), xlabel="Simulated patients", ylabel="Power of the primary test")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(title="True gain in c-index", loc="lower right")
    return figure


@styled
def rates_by_test(rates: pd.DataFrame, label: str, *, level: float | None = None) -> Figure:
    """Draw a few tests' rates with intervals, in a row for each scenario; `level` adds a dotted line."""
    scenarios = rates.index.unique("scenario")
    figure, rows = new_figure(1.3 + 0.42 * len(scenarios)), np.arange(len(scenarios))
    axes, tests = figure.subplots(), rates.index.unique("test")
    looks = zip(tests, np.linspace(-0.24, 0.24, len(tests)), (GREY, ORANGE, BLUE), "Dso", strict=False)
    for test, shift, colour, marker in looks:
        _dots(axes, rates.xs(test, level="test"), rows + shift, colour, marker, test)
    if level:
        axes.axvline(level, color=INK, linestyle=":", linewidth=1, zorder=0)
    axes.hlines(rows[1:] - 0.5, 0, 1, color=PALE, linewidth=0.6, transform=axes.get_yaxis_transform())
    axes.set_yticks(rows, [name.replace(": ", ":\n") for name in scenarios])
    axes.set(xlim=(0, None), ylim=(len(rows) - 0.5, -0.5), xlabel=label)
    figure.legend(loc="outside upper center", ncols=len(tests))
    return figure
