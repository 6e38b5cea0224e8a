"""Figures about one Cox model: what it chose, what it estimates and whether its assumption holds."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from ..cohort import Cohort
from ..errors import InputError
from ..estimates import Z_95
from ..survival import curves
from ..survival.cox import CoxFit
from ..survival.lasso import LassoFit
from ..survival.schoenfeld import SchoenfeldTest
from .style import (
    BLUE,
    GREY,
    INK,
    MODEL_COLOURS,
    PALETTE,
    RED,
    by_width,
    new_figure,
    new_panels,
    new_rows,
    styled,
    wrap,
)

MAX_POINTS = 600
LINE_STYLES = ("-", "--", "-.", ":")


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


def _log_x(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high / low < 4:
        axes.xaxis.set_major_locator(MaxNLocator(by_width(5, 4), steps=[1, 2, 5, 10]))
    else:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < by_width(300, 100) else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def _thinned(n_points: int) -> np.ndarray:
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
    axes.set_xlim(
        max(np.min([0.8, *shown["lower"]]) / 1.1, 0.01), min(np.max([1.25, *shown["upper"]]) * 1.1, 100)
    )
    _log_x(axes)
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
        profile = chosen.profile.sort_values("penalty")
        colour = MODEL_COLOURS.get(name, BLUE)
        upper.plot(
            profile["penalty"], profile["cv_likelihood"] - profile["cv_likelihood"].max(), ".-", c=colour
        )
        lower.step(profile["penalty"], profile["n_selected"], where="mid", color=colour)
        for axes in (upper, lower):
            axes.axvline(chosen.penalty, color=INK, linestyle=":")
        upper.set_title(
            f"{name.capitalize()}\npenalty {chosen.penalty:.3g}, {len(chosen.selected)} kept".strip()
        )
        lower.set_xlabel("Penalty (log scale)")
        lower.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        _log_x(lower)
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
        figure.text(
            0.5, 0.5, "Every variable is a spline, so there is no single column to draw.", ha="center"
        )
        return figure
    figure, panels = new_panels(len(shown), by_width(2.2, 1.9), across=by_width(3, 1))
    order = np.argsort(test.transformed_time, kind="stable")
    for axes, (name, p) in zip(panels, shown.items(), strict=True):
        rows = order[test.residuals[name].notna().to_numpy()[order]]
        clock, residual = test.transformed_time[rows], test.residuals[name].to_numpy()[rows]
        dots = _thinned(len(rows))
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


def _groups(values: pd.Series) -> pd.Series:
    """Keep the commonest levels of a category, and cut a measurement into thirds."""
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 4:
        third = np.searchsorted(values.quantile([1 / 3, 2 / 3]), values)
        labels = pd.Categorical.from_codes(third, ["lowest third", "middle third", "highest third"])
        return pd.Series(labels).where(values.notna())
    return values.where(values.isin(values.value_counts().index[:6]))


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
    for left, right, (title, values) in zip(panels[::2], panels[1::2], groupings.items(), strict=True):
        groups = _groups(pd.Series(values).reset_index(drop=True))
        for number, (level, members) in enumerate(groups.groupby(groups, observed=True)):
            rows = members.index.to_numpy()
            curve = curves.kaplan_meier(cohort.time[rows], cohort.event[rows])
            curve = curve.iloc[_thinned(len(curve))]
            line: dict[str, Any] = {
                "color": PALETTE[number],
                "linestyle": LINE_STYLES[number % 4],
                "where": "post",
            }
            level = f"{level:g}" if isinstance(level, float) else level
            label = f"{wrap(level, 18)} ({cohort.event[rows].sum():,}/{len(rows):,})"
            shares = cohort.observed.take(rows).incidence().loc[curve.index, ["incidence", "lower", "upper"]]
            start = 100 * (cohort.competing is None)  # Survival falls from 100, and incidence rises from 0.
            middle, low, high = abs(start - 100 * shares.to_numpy().T)
            left.step([0, *curve.index], [start, *middle], label=label, **line)
            left.fill_between(
                curve.index, low, high, step="post", color=PALETTE[number], alpha=0.12, linewidth=0
            )
            inside = curve["survival"][curve["survival"].between(0, 1, "neither") & (curve.index > 0)]
            right.step(inside.index, np.log(-np.log(inside)), **line)
        left.set(title=wrap(title, 30), ylabel="Event-free (%)", ylim=(0, 102), xlim=(0, cohort.time.max()))
        right.set_ylabel("log(−log survival)")
        if cohort.competing is not None:
            left.set(ylabel="Had the event (%)", ylim=(0, min(1.05 * left.dataLim.y1 + 1, 102)))
            right.set_ylabel("log(cumulative hazard)")
        place: dict[str, Any] = by_width(
            {"loc": "center left", "bbox_to_anchor": (1, 0.5)},
            {"loc": "upper center", "bbox_to_anchor": (0.5, -0.35)},
        )
        right.legend(*left.get_legend_handles_labels(), title="Events/patients", **place)
        right.set_xlim(np.quantile(cohort.time[cohort.time > 0], 0.01) / 1.5, cohort.time.max())
        _log_x(right)
        left.set_xlabel(f"Time ({cohort.time_unit})")
        right.set_xlabel(f"Time ({cohort.time_unit}, log scale)")
    return figure
