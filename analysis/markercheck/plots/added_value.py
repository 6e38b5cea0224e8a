"""Figures about added value: the shuffle test, and the size of the gain."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from ..cohort import Cohort
from ..shuffle.added_value import BLOCKS, AddedValue, ComparedModel
from ..shuffle.schemes import shuffled
from ..shuffle.test import ShuffleTest
from .cox import comparable_hazard_ratios
from .style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    LINE_HEIGHT,
    MODEL_COLOURS,
    PINK,
    by_width,
    new_figure,
    new_panels,
    new_rows,
    styled,
    wrap,
)

MAX_FEATURES = 14
STATISTICS = {
    "concordance": "c-index",
    "cv-concordance": "Corrected c-index",
    "likelihood": "Gain in log likelihood",
    "cv-likelihood": "Gain in cross-validated log likelihood",
    "score": "Global score statistic",
    "adaptive-score": "Adaptive score statistic",
}


@styled
def shuffle_diagram(*, n_patients: int = 10, rng: int = 0) -> Figure:
    """Shuffle a table whose cells hold their patient's number, with the code that the tests use."""
    from seaborn import heatmap  # Slow to import, and no report needs it.

    patient = np.arange(1.0, n_patients + 1)
    clinical, molecular = ("age", "stage"), ("marker 1", "marker 2", "marker 3")
    table = pd.DataFrame(dict.fromkeys(clinical + molecular, patient))
    cohort = Cohort(table, patient, np.ones(n_patients, dtype=bool), clinical, molecular)
    panels = {
        "a  As observed": cohort,
        "b  Every variable,\n    each by itself": shuffled(cohort, "all", "columns", rng=rng),
        "c  Markers only,\n    each by itself": shuffled(cohort, "molecular", "columns", rng=rng),
        "d  Markers only,\n    rows kept whole": shuffled(cohort, "molecular", "rows", rng=rng),
    }
    figure, grid = new_panels(4, 1.2 + 0.23 * n_patients, across=by_width(4, 2))
    for axes, (title, version) in zip(grid, panels.items(), strict=True):
        cells = np.column_stack([version.time, version.data])
        labels = {"annot": True, "annot_kws": {"size": 8}, "xticklabels": ["outcome", *table]}
        heatmap(cells, cmap="viridis", cbar=False, ax=axes, **labels)
        axes.vlines([1, 3], 0, n_patients, color="white", linewidth=3)
        axes.tick_params(axis="x", rotation=90)
        axes.set(title=title, yticks=[], frame_on=False)
    figure.axes[0].set_ylabel("One row for each patient")
    return figure


def _histogram(axes: Axes, test: ShuffleTest) -> None:
    # A shuffle that could not be scored counts against the markers, as it does in the p-value.
    null, actual = np.nan_to_num(test.null_distribution, nan=test.statistic), test.statistic
    low, high = min(null.min(), actual), max(null.max(), actual)
    width = (high - low) / np.clip(len(null) ** 0.5, 10, 30) or 0.002
    # The actual value is a bin's edge, so no bar mixes the two colours; ties count as above.
    bins = np.floor((null - actual) / width + 1e-7).astype(int)
    first = min(bins.min(), 0)
    counts = np.bincount(bins - first, minlength=1 - first)
    edges = actual + width * np.arange(first, first + len(counts) + 1)
    for colour, side in ((GREEN, edges[:-1] < actual), (PINK, edges[:-1] >= actual)):
        axes.stairs(counts * side, edges, fill=True, color=colour, alpha=1 if test.valid else 0.45)
    axes.vlines(actual, 0, 1.05 * counts.max(), color=INK, linewidth=1.5)
    p = test.pvalue
    digits = 2 if p >= 0.1 else 4 if round(p, 3) == 0.05 else 3
    label = ("p < 0.001" if p < 0.001 else f"p = {p:.{digits}f}") + " *" * (test.valid and p <= 0.05)
    axes.text(0.5, 0.99, label, transform=axes.transAxes, ha="center", va="top", weight="bold")
    axes.set(ylim=(0, 1.3 * counts.max()), xlim=(edges[0] - 2 * width, edges[-1] + 2 * width))
    axes.set_xlabel(wrap(STATISTICS.get(test.statistic_name, test.statistic_name), 40))
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))


def _note(axes: Axes, text: str, top: float = 0.6) -> None:
    axes.text(0, top, text, transform=axes.transAxes, va="top", fontsize=8.5, color=GREY)
    axes.set_axis_off()


@styled
def null_histogram(tests: ShuffleTest | dict[str, ShuffleTest]) -> Figure:
    """Draw the shuffled values, green below the actual one and pink from it up; a star marks p ≤ 0.05.

    Pass a dictionary for several tests side by side. A test that is not valid never gets a star.
    """
    named = tests if isinstance(tests, dict) else {"": tests}
    figure, panels = new_panels(len(named), by_width(2.5, 2.1), ylabel="Shuffles")
    for axes, (title, test) in zip(panels, named.items(), strict=True):
        _histogram(axes, test)
        axes.set_title(title if test.valid else f"{title}\nPaper's recipe: not valid".strip())
    return figure


def _bars(axes: Axes, models: dict[str, ComparedModel], highest: float) -> None:
    for block, model in models.items():
        place, index = BLOCKS.index(block), model.fit.concordance
        axes.bar(place, index - 0.5, bottom=0.5, color=MODEL_COLOURS[block])
        axes.text(place, max(index, 0.5), f"{index:.3f}", ha="center", va="bottom", size=8)
    axes.set_xticks(range(3), BLOCKS, rotation=30, ha="right", rotation_mode="anchor")
    lowest = min([0.5, *(model.fit.concordance for model in models.values())])
    axes.set(xlim=(-0.6, 2.6), ylim=(lowest, 0.5 + 1.2 * (highest - 0.5)), ylabel="Apparent c-index")


def _features(model: ComparedModel) -> tuple[str, str]:
    """Write what a model kept as two columns of text, with each hazard ratio on its name's last line."""
    ratios = comparable_hazard_ratios(model.fit)["hazard_ratio"]
    width = by_width(25, 38)
    rows = [(wrap(n, width), "–" if n in model.fit.diverged else f"{r:.2f}") for n, r in ratios.items()]
    if len(rows) > MAX_FEATURES:
        half = MAX_FEATURES // 2
        rows[half : 1 - half] = [(f"… {len(rows) - MAX_FEATURES + 1} more …", "")]
    names = "\n".join(name.replace("\n", "\n  ") for name, _ in rows) or "nothing selected"
    return names, "\n".join("\n" * name.count("\n") + ratio for name, ratio in rows)


def _list_features(figure: SubFigure, features: dict[str, tuple[str, str]], heights: list[float]) -> None:
    grid = figure.subplots(*by_width((1, 3), (3, 1)), height_ratios=heights, gridspec_kw={"wspace": 0.1})
    for axes, block in zip(grid, BLOCKS, strict=True):
        axes.set_axis_off()
        axes.set_title(f"{block.capitalize()}: kept, hazard ratio", fontsize=8.5)
        for x, side, text in zip((0, 1), ("left", "right"), features[block], strict=True):
            axes.text(x, 1, text, ha=side, va="top", size=8, linespacing=1.3, in_layout=False)


@styled
def model_comparison(study: AddedValue) -> Figure:
    """Draw panels d to k of Verleyen's Figure 1, with selection done once in a row of its own."""
    plain, lasso = study.models["none"], study.models["lasso"]
    features = {block: _features(lasso[block]) if block in lasso else ("not fitted", "") for block in BLOCKS}
    lengths = [LINE_HEIGHT * (names.count("\n") + 1) for names, _ in features.values()]
    lengths = by_width([max(lengths)], lengths)
    heights = (by_width(6.0, 11.0), sum(lengths) + 0.4 * len(lengths))
    figure = new_figure(sum(heights))
    charts, lists = figure.subfigures(2, 1, height_ratios=heights, squeeze=False).flat
    # On a phone each row of four takes two lines.
    rows = by_width((3, 3, 2), (3, 3, 3, 3, 2, 2))
    grid = charts.subplots(len(rows), by_width(4, 2), height_ratios=rows).reshape(3, 4)
    highest = max(0.55, *(model.fit.concordance for model in study.all_models))
    for row, models, letters, title in ((0, plain, "defg", "All variables"), (1, lasso, "hijk", "LASSO")):
        _bars(grid[row, 0], models, highest)
        grid[row, 0].set_title(f"{letters[0]}  {title}")
        for axes, block, letter in zip(grid[row, 1:], BLOCKS, letters[1:], strict=True):
            axes.set_title(f"{letter}  {block.capitalize()}")
            _histogram(axes, models[block].test) if block in models else _note(axes, "Not fitted")
    _note(grid[2, 0], "Paper's recipe:\nselected once,\nthen shuffled.\nNot a valid test.", 0.9)
    for once, block in zip(grid[2, 1:], BLOCKS, strict=True):
        if block not in lasso or not lasso[block].chosen:
            once.set_axis_off()
        else:
            _histogram(once, lasso[block].paper_test)
            once.set_title(block.capitalize(), weight="normal")
    for axes in grid[:, 1 : by_width(2, 3)].flat:
        axes.set_ylabel("Shuffles")
    _list_features(lists, features, lengths)
    return figure


@styled
def cross_validated_tests(study: AddedValue) -> Figure:
    """Draw Verleyen's Figure S2: the shuffle test on the corrected c-index, for every model."""
    figure, panels = new_panels(6, by_width(2.1, 1.7), across=by_width(3, 1), ylabel="Shuffles")
    titles = {"none": "all variables", "lasso": "LASSO"}
    for axes, (selection, block) in zip(panels, product(titles, BLOCKS), strict=True):
        model = study.models[selection].get(block)
        _histogram(axes, model.cv_test) if model else _note(axes, "Not fitted")
        axes.set_title(f"{block.capitalize()}, {titles[selection]}")
    return figure


@styled
def external_gains(table: pd.DataFrame, *, max_rows: int = 40) -> Figure:
    """Draw each gene set's gain in c-index with its 95% interval, from `external_gene_sets`.

    An open circle marks a set of which the model kept nothing, a cross one derived from a cohort
    in use, and a star significance after correction.
    """
    shown = table.dropna(subset="gain").nlargest(max_rows, "gain")
    figure, [axes] = new_rows(shown.index)
    for position, row in enumerate(shown.itertuples()):
        colour = GREY if row.overlap or not row.selected else BLUE
        axes.hlines(position, row.lower, row.upper, color=colour)
        marker = "X" if row.overlap else "o"
        axes.plot(row.gain, position, marker, color=colour, mfc=colour if row.selected else "white")
        if row.p_holm <= 0.05 and not row.overlap:
            axes.annotate(" *", (row.upper, position), va="center", weight="bold")
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    axes.set(xlabel="Gain in c-index over the frozen clinical model")
    return figure
