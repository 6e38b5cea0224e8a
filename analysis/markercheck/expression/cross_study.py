"""Trains on each study of a collection and tests on every other."""

from itertools import permutations
from typing import Literal

import pandas as pd
from sklearn.base import BaseEstimator

from ..errors import InputError
from ..io.expression import Expression
from .metrics import Performance
from .pair import Scaling, find_duplicates
from .validation import validate_classifier


def validate_across_studies(
    collection: Expression,
    *,
    label: str,
    positive: object,
    negative: object = None,
    study: str = "study",
    n_genes: int = 3000,
    gamma: float | Literal["tune"] = 1.0,
    kernel: Literal["linear", "rbf"] = "linear",
    scaling: Scaling = None,
    classifier: BaseEstimator | None = None,
    hgnc: bool = True,
) -> pd.DataFrame:
    """Run `validate_classifier` for every ordered pair of studies.

    `study` is the sample sheet's column of studies. The other options are those of `validate_classifier`.

    Returns
    -------
    DataFrame
        By ``pilot`` and ``independent`` study: the AUC with its interval and ``p_auc``; accuracy at a
        threshold of zero, the majority rate and its test; and the suspected ``duplicates``. A study against
        itself is its leave-one-out estimate.
    """
    names = sorted(collection.column(study).dropna().unique())
    if not 2 <= len(names) <= 30:
        raise InputError(f"{study!r} must name from 2 to 30 studies, not {len(names)}.")
    parts = {name: collection.where(**{study: name}) for name in names}
    rows: dict[tuple[str, str], dict[str, float]] = {}
    for pilot, independent in permutations(names, 2):
        check = validate_classifier(
            parts[pilot],
            parts[independent],
            label=label,
            positive=positive,
            negative=negative,
            n_genes=n_genes,
            gamma=gamma,
            kernel=kernel,
            scaling=scaling,
            classifier=classifier,
            hgnc=hgnc,
        )
        alike = find_duplicates(parts[pilot], parts[independent], hgnc=hgnc)
        rows[pilot, independent] = _summarise(check) | ({} if alike is None else {"duplicates": len(alike)})
        if (pilot, pilot) not in rows:
            rows[pilot, pilot] = _summarise(check.leave_one_out)
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["pilot", "independent"]).sort_index()


def _summarise(result: Performance) -> dict[str, float]:
    lower, upper = result.auc_interval
    shares = {name: getattr(result, name) for name in ("accuracy", "majority_rate", "p_majority", "p_auc")}
    return {"patients": len(result.truth), "auc": result.auc, "lower": lower, "upper": upper, **shares}
