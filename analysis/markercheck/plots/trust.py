"""Figures of the simulation studies: false positives, power and the size of a study."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

from ..simulation.planning import Plan
from ..simulation.rates import LEVEL, Simulation
from .style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    SKY,
    by_width,
    new_figure,
    new_panels,
    new_rows,
    styled,
    wrap,
)


def _dots(
    axes: Axes, rates: pd.DataFrame, rows: np.ndarray, colour: str, marker: str, label: str = ""
) -> None:
    axes.hlines(rows, rates["lower"], rates["upper"], color=colour, linewidth=1.2)
    axes.plot(rates["rate"], rows, marker, color=colour, markersize=4, label=label, clip_on=False)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _families(tests: pd.Index) -> dict[str, dict[str, str]]:
    """Group tests named ``family, scheme`` by family, and key them by scheme. Any other stands alone."""
    families: dict[str, dict[str, str]] = {}
    for test in tests:
        family, _, scheme = test.partition(", ")
        families.setdefault(family, {})[scheme] = test
    return families


@styled
def false_positives(rates: pd.DataFrame) -> Figure:
    """Draw a `Simulation`'s rates by scenario. Tests named ``family, scheme`` share their family's panel.

    The panel with the highest rates has its own scale.
    """
    scenarios, families = rates.index.unique("scenario"), _families(rates.index.unique("test"))
    figure, panels = new_rows(scenarios, len(families), pitch=by_width(0.5, 0.36))
    rows = np.arange(len(scenarios))
    for axes, (family, tests) in zip(panels, families.items(), strict=True):
        looks = cycle(zip((BLUE, ORANGE, GREEN) if len(tests) > 1 else (INK,), "osD", strict=False))
        shifts = 0.22 * (np.arange(len(tests)) - (len(tests) - 1) / 2)
        for (scheme, test), shift in zip(tests.items(), shifts, strict=True):
            _dots(axes, rates.xs(test, level="test"), rows + shift, *next(looks), f"Shuffling {scheme}")
        for row in rows[rates["rate"].xs(test, level="test").isna()]:
            axes.text(0.01, row, "cannot be fitted", color=GREY, va="center", backgroundcolor="w")
        axes.axvline(LEVEL, color=GREY, linestyle=":", zorder=0)
        axes.set(title=family)
    shared = max([0.1, *sorted(axes.get_xlim()[1] for axes in panels)[:-1]])
    for axes in panels:
        axes.set_xlim(0, max(shared, axes.get_xlim()[1]))
    figure.supxlabel("Simulated cohorts with p ≤ 0.05, though the markers add nothing", size="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=by_width(3, 1))
    return figure


@styled
def false_alarm_bars(rates: pd.DataFrame) -> Figure:
    """Draw one bar for each test's ``rate``, with its interval from ``lower`` to ``upper``."""
    figure, [axes] = new_rows(rates.index, pitch=0.3, margin=0.8)
    colours = np.where(rates["lower"] > 2 * LEVEL, RED, SKY)
    spans = abs(rates[["lower", "upper"]].T - rates["rate"])
    bars = axes.barh(range(len(rates)), rates["rate"], 0.62, color=colours, xerr=spans, ecolor=INK)
    axes.bar_label(bars, fmt="{:.0%}", padding=5, weight="bold")
    axes.axvline(LEVEL, color=INK, linestyle=":", linewidth=1)
    axes.set_xlabel("Simulated cohorts in which useless markers reach p ≤ 0.05")
    axes.margins(x=by_width(0.1, 0.25))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


@styled
def pvalue_quantiles(simulation: Simulation) -> Figure:
    """Draw a logarithmic QQ plot for each scenario. Tests named ``family, scheme`` share a colour."""
    scenarios = simulation.pvalues.groupby("scenario", sort=False)
    families = _families(simulation.pvalues.columns)
    figure, panels = new_panels(len(scenarios), 2.4, across=by_width(3, 2))
    lines: dict[str, dict[str, Any]] = {
        test: {"color": colour, "linestyle": dashes}
        for tests, colour in zip(families.values(), cycle((SKY, RED, GREEN, INK, ORANGE, BLUE, GREY)))
        for test, dashes in zip(tests.values(), cycle(("-", "--", ":")))
    }
    for axes, (scenario, pvalues) in zip(panels, scenarios, strict=False):
        ranks = np.geomspace(0.005, 1, 60) * len(pvalues)
        band = stats.beta.interval(0.95, ranks, len(pvalues) + 1 - ranks)
        axes.fill_between(ranks / len(pvalues), *band, color=PALE, linewidth=0)
        for test, look in lines.items():
            # A Monte Carlo p-value takes few values, so each is drawn once, at the share that reach it.
            reaching = pvalues[test].value_counts(normalize=True).sort_index().cumsum()
            axes.plot(reaching, reaching.index, linewidth=1.1, label=test, **look)
        axes.set_title(wrap(scenario, by_width(24, 16)), size=9)
        axes.set(xscale="log", yscale="log", xlim=(0.01, 1), ylim=(0.01, 1))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([0.01, 0.05, 0.2, 1], ["0.01", "0.05", "0.2", "1"])
        axes.minorticks_off()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=by_width(3, 1))
    figure.supxlabel("The p-value that an exact test would have at the same rank", size="medium")
    figure.supylabel("The p-value in simulated cohorts", size="medium")
    return figure


@styled
def power_by_signal(
    rates: pd.DataFrame,
    target: float,
    *,
    reference: str = "C-index (the paper's test)",
    ours: str = "Primary test",
) -> Figure:
    """Draw each test's power in a panel for each scenario, against `target` times that of `reference`."""
    scenarios, colours = rates.groupby("scenario", sort=False), {ours: BLUE, reference: ORANGE}
    figure, panels = new_panels(len(scenarios), 2.3, across=by_width(2, 1), sharey=True)
    for axes, (scenario, panel) in zip(panels, scenarios, strict=False):
        panel = panel.droplevel("scenario")
        for row, test in enumerate(panel.index):
            _dots(axes, panel.loc[[test]], np.array([row]), colours.get(test, GREY), "o")
        axes.axvline(target * panel["rate"][reference], color=ORANGE, linestyle="--", linewidth=1, zorder=0)
        axes.set_yticks(range(len(panel)), [wrap(test, by_width(40, 26)) for test in panel.index])
        axes.set(title=wrap(scenario, by_width(30, 20)), xlim=(0, 1), ylim=(len(panel) - 0.5, -0.5))
    figure.supxlabel("Power: simulated cohorts with p ≤ 0.05", size="medium")
    return figure


@styled
def power_by_size(plan: Plan) -> Figure:
    """Draw the primary test's power against the number of patients, with a line for each gain."""
    figure = new_figure(3.8)
    axes = figure.subplots()
    for number, (gain, curve) in enumerate(plan.curves.groupby("gain")):
        sizes = curve.index.get_level_values("patients")
        axes.plot(sizes, curve["rate"], marker="osD^v"[number % 5], label=f"{gain:g}", clip_on=False)
        axes.fill_between(sizes, curve["lower"], curve["upper"], color=f"C{number}", alpha=0.15, linewidth=0)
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
    figure, [axes] = new_rows(scenarios, pitch=0.42, margin=by_width(1.3, 1.7))
    rows, tests = np.arange(len(scenarios)), rates.index.unique("test")
    looks = zip(tests, np.linspace(-0.24, 0.24, len(tests)), (GREY, ORANGE, BLUE), "Dso", strict=False)
    for test, shift, colour, marker in looks:
        _dots(axes, rates.xs(test, level="test"), rows + shift, colour, marker, test)
    if level:
        axes.axvline(level, color=INK, linestyle=":", linewidth=1, zorder=0)
    axes.hlines(rows[1:] - 0.5, 0, 1, color=PALE, linewidth=0.6, transform=axes.get_yaxis_transform())
    axes.set(xlim=(0, None), xlabel=label)
    figure.legend(loc="outside upper center", ncols=by_width(len(tests), 1))
    return figure
