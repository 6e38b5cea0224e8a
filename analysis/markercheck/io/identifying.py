"""Tells which selections name patients, so that a report for sharing can withhold them."""

from collections.abc import Mapping

import pandas as pd

from .variables import values_in

WITHHELD = "ids withheld from this report"
# By heading. Readers note them here, so that no notebook can forget to tell its report.
_identifying: set[str] = set()


def names_patients(column: pd.Series, condition: object, patients: pd.Series, *, is_id: bool = False) -> bool:
    """Tell, and remember, whether a condition of `where` picks people by an id, a name or the like.

    `patients` says whose each row is.
    """
    values = column.groupby(patients.to_numpy()).first().dropna()
    if pd.api.types.is_numeric_dtype(values):
        personal = values.is_unique and (values % 1 == 0).all()
    else:
        personal = values.nunique() > max(5, len(values) / 2)
    only_limits = all(text.lstrip().startswith(("<", ">")) for text in values_in(condition))
    if found := bool(is_id or (personal and not only_limits)):
        _identifying.add(str(column.name))
    return found


def without_ids(parameters: Mapping[str, object]) -> dict[str, object]:
    """Blank each condition that named patients. A run with the blank is refused, as nobody has that id."""
    shared = dict(parameters)
    for name, conditions in parameters.items():
        if name.endswith("where") and isinstance(conditions, Mapping):
            private = _identifying.intersection(conditions)
            blanks = {key: [WITHHELD] if isinstance(conditions[key], list) else WITHHELD for key in private}
            shared[name] = {**conditions, **blanks}
    return shared
