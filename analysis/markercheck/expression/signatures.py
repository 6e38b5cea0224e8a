"""Trains and tests one model for each published gene set, and sets it against random genes."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from ..datasets.gene_sets import GeneSets, as_gene_sets
from ..datasets.symbols import current_symbols
from ..errors import InputError
from ..multiplicity import holm
from ..parallel import Seed
from ..shuffle.engine import compare_with_null
from .chance import random_set_aucs
from .metrics import LEVEL, Performance, area_under_curve
from .result import Validation

MEASURES = [
    *("accuracy", "lower", "upper", "sensitivity", "specificity", "majority_only", "p_half", "p_majority"),
    *("auc", "random_lower", "random_auc", "random_upper", "p_random", "auc_lower", "auc_upper", "p_auc"),
    "auc_tuned",
]


def validate_gene_sets(
    check: Validation,
    gene_sets: GeneSets,
    *,
    n_random: int = 1000,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Build a model from each set's genes on the pilot of `check`, and test it on the independent cohort.

    This tests the choice of genes, not the weights or thresholds that their authors published.

    Parameters
    ----------
    check : Validation
        Supplies the cohorts and the classifier's settings.
    gene_sets : dict
        Lists of symbols, as from `read_gmt`, or the sets of `load_gene_sets`.
    n_random : int
        Random sets of as many genes as were found, to compare each set's AUC with.
    rng, n_jobs, scheduler
        As in `permute_pilot_labels`.

    Returns
    -------
    DataFrame
        A row a set: the genes ``listed`` and ``found``, ``coverage`` and the symbols ``not_found``;
        ``auc`` from ``auc_lower`` to ``auc_upper``, with ``p_auc`` and the verdict ``beats_chance``; the
        median and central 95% of the random sets' AUCs, with ``p_random``; ``accuracy`` at a threshold of
        zero, with its interval and tests; ``majority_only``. The verdict and the columns ending ``_holm``
        allow for the number of sets tested. ``auc_tuned`` is the AUC with gamma tuned for the set in the
        pilot. A set with no gene found has no results.
    """
    if not gene_sets:
        raise InputError("There are no gene sets to test.")
    available, root = check.pair.row_of_gene, int(np.random.default_rng(rng).integers(2**63))

    @cache
    def random_aucs(size: int) -> np.ndarray:
        # Seeded by the size, so that a set's result does not depend on its neighbours in the file.
        stream = np.random.default_rng([root, size])
        return random_set_aucs(check, size, n_random=n_random, rng=stream, n_jobs=n_jobs, scheduler=scheduler)

    rows = {}
    for name, gene_set in as_gene_sets(gene_sets).items():
        keys = current_symbols(gene_set.genes, hgnc=check.pair.hgnc).current
        found = available[available.index.isin(keys)].to_numpy()
        lost, size = keys.index[~keys.isin(available.index)], len(found)
        rows[name] = row = {"listed": size + len(lost), "found": size, "not_found": " ".join(map(str, lost))}
        if size:
            row.update(zip(MEASURES, _measure_set(check, found, random_aucs(size)), strict=True))
    table = pd.DataFrame.from_dict(rows, orient="index")
    table = table.reindex(columns=["listed", "found", *MEASURES, "not_found"])
    table.insert(2, "coverage", table["found"] / table["listed"])
    return table.rename_axis("gene_set").assign(
        majority_only=table["majority_only"].eq(True),
        p_majority_holm=holm(table["p_majority"]),
        p_random_holm=holm(table["p_random"]),
        p_auc_holm=holm(table["p_auc"]),
        beats_chance=lambda sets: (sets["auc_lower"] > 0.5) & (sets["p_auc_holm"] <= LEVEL),
    )


def _measure_set(check: Validation, rows: np.ndarray, random_aucs: np.ndarray) -> list[object]:
    """Give a set's `MEASURES`."""
    old, new, truth = check.pair.pilot[rows], check.pair.independent[rows], check.pilot_truth
    scores = pd.Series(check.recipe.raw_scores(old, truth, new), check.scores.index)
    result, auc_tuned = Performance(scores, check.truth, check.positive, check.negative), np.nan
    if check.recipe.classifier is None:
        tuned, _ = replace(check.recipe, n_genes=len(rows)).tuned(old, truth)
        auc_tuned = float(area_under_curve(tuned.raw_scores(old, truth, new), check.truth))
    p_random = compare_with_null(result.auc, random_aucs, "independent AUC", "random gene sets").pvalue
    return [
        *(*result.table.loc["accuracy"], result.sensitivity, result.specificity),
        *(result.calls_only_majority, result.p_half, result.p_majority),
        *(result.auc, *np.quantile(random_aucs, [0.025, 0.5, 0.975]), p_random),
        *(*result.auc_interval, result.p_auc, auc_tuned),
    ]
