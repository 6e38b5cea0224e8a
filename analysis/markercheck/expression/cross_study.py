"""Trains on each study of a collection and tests on every other."""

from itertools import permutations
from typing import Any

import pandas as pd

from ..errors import InputError
from ..io.expression import Expression
from .duplicates import find_duplicates
from .metrics import Performance
from .validation import validate_classifier


def validate_across_studies(collection: Expression, *, study: str = "study", **settings: Any) -> pd.DataFrame:
    """Run `validate_classifier` for every ordered pair of studies.

    Parameters
    ----------
    collection : Expression
    study : str
        The column of the sample sheet that names each sample's study.
    **settings
        ``label``, ``positive`` and any other option of `validate_classifier`.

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
        check = validate_classifier(parts[pilot], parts[independent], **settings)
        alike = find_duplicates(parts[pilot], parts[independent], hgnc=check.pair.hgnc)
        rows[pilot, independent] = _summarise(check) | ({} if alike is None else {"duplicates": len(alike)})
        if (pilot, pilot) not in rows:
            rows[pilot, pilot] = _summarise(check.leave_one_out)
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["pilot", "independent"]).sort_index()


def _summarise(result: Performance) -> dict[str, float]:
    lower, upper = result.auc_interval
    shares = {name: getattr(result, name) for name in ("accuracy", "majority_rate", "p_majority", "p_auc")}
    return {"patients": len(result.truth), "auc": result.auc, "lower": lower, "upper": upper, **shares}
