"""Figures about one Cox model: what it chose, what it estimates and whether its assumption holds."""

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from ..estimates import Z_95
from ..survival.cox import CoxFit
from ..survival.lasso import LassoFit
from ..survival.schoenfeld import SchoenfeldTest
from .style import (
    BLUE,
    GREY,
    INK,
    MODEL_COLOURS,
    RED,
    by_width,
    new_figure,
    new_panels,
    new_rows,
    styled,
    wrap,
)

MAX_POINTS = 600


def comparable_hazard_ratios(fit: CoxFit) -> pd.DataFrame:
    """List a fit's ratios from high to low, per standard deviation unless a column has only two values.

    A spline has one row, which compares its outer knots.
    """
    design, encoder = fit.cohort.design, fit.cohort.encoder
    columns = pd.DataFrame(design.matrix)
    step = columns.std().where(columns.nunique() > 2, columns.max() - columns.min()).to_numpy()
    table = fit.wald_table(fit.coefficients * step, fit.standard_errors * step)
    table["block"] = np.where(fit.cohort.column_mask("clinical"), "clinical", "molecular")
    for name, knots in encoder.knots.items():
        own, row = design.columns[design.variables == name], fit.contrast(name, [knots[-1]], knots[0]).iloc[0]
        table.loc[f"{name}, {knots[-1]:.4g} against {knots[0]:.4g}"] = [*row, table["block"][own[0]]]
        table = table.drop(own)
    ratios = table[[fit.ratio_name, "lower", "upper"]].clip(np.exp(-50), np.exp(50))
    return ratios.join(table[["p", "block"]]).sort_values(fit.ratio_name, ascending=False, kind="stable")


def log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis with plain numbers, as many as its range has room for."""
    low, high = axis.get_view_interval()
    if high / low < 5:
        axis.set_major_locator(MaxNLocator(by_width(5, 4), steps=[1, 2, 2.5, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < by_width(300, 100) else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def thinned(n_points: int) -> np.ndarray:
    """Choose evenly among more points than the eye can tell apart."""
    return np.linspace(0, n_points - 1, min(n_points, MAX_POINTS)).round().astype(int)


@styled
def hazard_ratios(fit: CoxFit, *, max_rows: int = 35) -> Figure:
    """Draw hazard or odds ratios and 95% intervals, keeping the `max_rows` with the smallest p-values."""
    table = comparable_hazard_ratios(fit).drop(list(fit.diverged), errors="ignore")
    shown = table[table["p"].rank(method="first") <= max_rows]
    figure, [axes] = new_rows(shown.index, margin=by_width(1.1, 1.4))
    for block, marker in (("clinical", "s"), ("molecular", "o")):
        rows = np.flatnonzero(shown["block"] == block)
        part, colour = shown.iloc[rows], MODEL_COLOURS[block]
        axes.hlines(rows, part["lower"], part["upper"], color=colour, linewidth=1.8)
        axes.plot(part[fit.ratio_name], rows, marker, color=colour, mec=INK, mew=0.5, label=block)
    axes.axvline(1, color=GREY, linewidth=0.8, zorder=0)
    low, high = np.min([0.8, *shown["lower"]]) / 1.1, np.max([1.25, *shown["upper"]]) * 1.1
    axes.set(xscale="log", xlim=(max(low, 0.01), min(high, 100)))
    log_ticks(axes.xaxis)
    name = fit.ratio_name.replace("_", " ").capitalize()
    axes.set_xlabel(f"{name}, per standard deviation or against the reference level")
    if len(shown) < len(table):
        axes.set_title(f"The {len(shown)} of {len(table):,} columns with the smallest p-values", wrap=True)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


@styled
def lasso_profile(selections: LassoFit | dict[str, LassoFit]) -> Figure:
    """Draw the cross-validated likelihood and the size of the model against the penalty."""
    named = selections if isinstance(selections, dict) else {"": selections}
    figure = new_figure(by_width(3.6, 3.4 * len(named)))
    places = figure.add_gridspec(*by_width((1, len(named)), (len(named), 1)))
    for number, (name, chosen) in enumerate(named.items()):
        pair = places[number].subgridspec(2, 1, height_ratios=(2, 1))
        upper, lower = pair.subplots(sharex=True, squeeze=False).flat
        profile, colour = chosen.profile.sort_values("penalty"), MODEL_COLOURS.get(name, BLUE)
        likelihood = profile["cv_likelihood"]
        upper.plot(profile["penalty"], likelihood - likelihood.max(), ".-", color=colour)
        lower.step(profile["penalty"], profile["n_selected"], where="mid", color=colour)
        for axes in (upper, lower):
            axes.axvline(chosen.penalty, color=INK, linestyle=":")
        title = f"{name.capitalize()}\npenalty {chosen.penalty:.3g}, {len(chosen.selected)} kept"
        upper.set_title(title.strip())
        lower.set(xscale="log", xlabel="Penalty (log scale)")
        lower.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        log_ticks(lower.xaxis)
        if places[number].is_first_col():
            upper.set_ylabel("Cross-validated log\nlikelihood, from its best")
            lower.set_ylabel("Columns\nkept")
    return figure


@styled
def selection_frequency(frequency: pd.Series, *, max_rows: int = 20) -> Figure:
    """Draw how often the most popular columns were selected across training sets."""
    shown = 100 * frequency.nlargest(max_rows)
    figure, [axes] = new_rows(shown.index)
    bars = axes.barh(range(len(shown)), shown, color=MODEL_COLOURS["molecular"])
    axes.bar_label(bars, fmt="{:.0f}%", padding=3, fontsize=8.5)
    axes.set(xlim=(0, by_width(108, 125)), xlabel="Training sets in which it was selected (%)")
    axes.set_xticks(range(0, 101, 25))
    if len(shown) < len(frequency):
        axes.set_title(f"The {len(shown)} most often selected of {len(frequency):,}", wrap=True)
    return figure


@styled
def schoenfeld_residuals(test: SchoenfeldTest, *, max_panels: int = 6) -> Figure:
    """Draw each coefficient's course over time, for the columns with the smallest p-values.

    Splines are left out, since one of their columns means nothing without the others.
    """
    cohort = test.fit.cohort
    splines = cohort.design.columns[cohort.column_mask(list(cohort.encoder.knots))]
    shown = test.by_column["p"].drop(splines, errors="ignore").sort_values(kind="stable").head(max_panels)
    if shown.empty:
        figure = new_figure(0.5)
        figure.text(0.5, 0.5, "Every variable is a spline, so there is nothing to draw.", ha="center")
        return figure
    figure, panels = new_panels(len(shown), by_width(2.2, 1.9), across=by_width(3, 1))
    order = np.argsort(test.transformed_time, kind="stable")
    for axes, (name, p) in zip(panels, shown.items(), strict=True):
        rows = order[test.residuals[name].notna().to_numpy()[order]]
        clock, residual = test.transformed_time[rows], test.residuals[name].to_numpy()[rows]
        dots = thinned(len(rows))
        axes.plot(clock[dots], residual[dots], ".", color=GREY, alpha=0.35, markersize=3, rasterized=True)
        periods = np.array_split(np.arange(len(rows)), np.clip(len(rows) // 30, 1, 8))
        means = [(clock[i].mean(), residual[i].mean(), residual.std() / len(i) ** 0.5) for i in periods]
        middle, mean, error = np.transpose(means)
        axes.errorbar(middle, mean, Z_95 * error, fmt="o-", color=BLUE, markersize=3)
        axes.axhline(test.fit.coefficients[name], color=RED, linestyle="--", linewidth=1)
        # Spaced along the axis, since events crowd at its start and their labels would collide.
        ticks = np.unique(np.searchsorted(clock, clock[0] + np.ptp(clock) * np.array([0.1, 0.5, 0.9])))
        axes.set_xticks(clock[ticks], [f"{float(f'{t:.2g}'):g}" for t in test.residuals.index[rows[ticks]]])
        axes.set_title(f"{wrap(name, by_width(22, 32))}\np = {p:.2g}", fontsize=9)
    figure.supxlabel(f"Time of event ({cohort.time_unit}), spaced by the Kaplan-Meier curve", size=9.5)
    figure.supylabel("Log hazard ratio", size=9.5)
    return figure
