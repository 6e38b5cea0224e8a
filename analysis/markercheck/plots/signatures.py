"""Figures of published gene sets, and of what random ones achieve."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .style import BLUE, GREY, INK, PALE, RED, by_width, new_figure, new_rows, styled, wrap

MOST_SETS = 30


@styled
def gene_sets_against_random(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw each set's AUC over the range of random sets: a panel for each result of `validate_gene_sets`.

    Sets are in order of the first panel's AUC; at most 30 are drawn.
    """
    order = next(iter(tables.values()))["auc"].dropna().sort_values(ascending=False).index[:MOST_SETS]
    figure, panels = new_rows(order, len(tables), pitch=0.27, margin=1.4)
    rows = np.arange(len(order))
    for axes, (title, whole) in zip(panels, tables.items(), strict=True):
        table = whole.loc[order]
        ends = table["random_lower"], table["random_upper"]
        axes.hlines(rows, *ends, color=PALE, linewidth=8, label="Central 95% of random sets")
        axes.plot(table["random_auc"], rows, "|", color=GREY, markersize=9, label="Their median")
        axes.plot(table["auc"], rows, "s", color=RED, label="The named set", clip_on=False)
        axes.axvline(0.5, color=GREY, linewidth=0.8, linestyle=":")
        axes.set(
            title=wrap(title, by_width(54 // len(tables), 20)),
            xlim=(0, 1),
            xlabel="AUC in the independent cohort",
        )
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=by_width(3, 1))
    return figure


@styled
def table_2(
    published: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    majority_rates: Mapping[str, tuple[float, float]],
) -> Figure:
    """Draw published accuracies (sets x tasks) beside ours, with the published and our majority rates."""
    figure, panels = new_rows(published.index, len(tables), pitch=0.27, margin=1.5)
    rows = np.arange(len(published))
    for axes, (task, whole) in zip(panels, tables.items(), strict=True):
        ours = whole.reindex(published.index)
        axes.hlines(rows, 0, 1, color=PALE, linewidth=0.5, zorder=0)
        axes.plot(
            published[task], rows - 0.15, "o", color=BLUE, mfc="white", label="Published, the paper's cohort"
        )
        axes.axvline(majority_rates[task][0], color=BLUE, linestyle=":", zorder=1, label="Its majority rate")
        axes.hlines(rows + 0.15, ours["lower"], ours["upper"], color=RED)
        axes.plot(ours["accuracy"], rows + 0.15, "s", ms=5, color=RED, label="Stand-in cohort, 95% interval")
        axes.axvline(majority_rates[task][1], color=RED, ls="--", lw=0.9, zorder=1, label="Its majority rate")
        axes.set(title=task, xlim=(0, 1.02), xlabel="Independent accuracy")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        for text, listed in zip(axes.get_yticklabels(), published.index.isin(whole.index), strict=False):
            text.set(color=INK if listed else GREY, style="normal" if listed else "italic")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=by_width(2, 1))
    return figure


@styled
def best_of_many(rounds: pd.DataFrame) -> Figure:
    """Draw the result of `best_of_many`: the AUC of one set named in advance, and of the winner."""
    figure = new_figure(2.6)
    axes = figure.subplots()
    edges = np.linspace(0, 1, 51)
    one, best = (np.histogram(rounds[column], edges)[0] for column in ("one_auc", "best_auc"))
    axes.stairs(one, edges, fill=True, color=BLUE, alpha=0.45, label="One set, named in advance")
    axes.stairs(best, edges, color=RED, linewidth=1.8, label="The best set, picked on the test cohort")
    axes.set(xlim=(0, 1), xlabel="AUC against shuffled labels (the truth is 0.5)", ylabel="Rounds")
    figure.legend(loc="outside upper center", ncols=by_width(2, 1))
    return figure
