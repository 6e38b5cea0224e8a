"""Reads each sample's class, and describes a cohort class by class."""

import re
from collections.abc import Mapping, Sequence
from math import inf

import pandas as pd

from ..errors import InputError, name_some, unknown_name
from ..exclusions import leave_out
from ..io.barcodes import are_barcodes, patient_of
from ..io.expression import Expression
from ..levels import level_key

MOST_LEVELS = 8
ANALYSED, _FURTHER = "Analysed: ", "Left out: a further sample of a patient"
_PATIENT = re.compile(r"(?i)(patient|subject|participant|donor|individual)([\W_]?(id|identifier|no|number))?")


def class_name(value: object) -> str:
    """Write a class name one way, so that 1, 1.0 and " 1" are the same class."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", " ".join(str(value).split()))


def read_classes(
    cohort: Expression, label: str, spellings: Sequence[str] = (), most: float = MOST_LEVELS
) -> pd.Series:
    """Return the class of each labelled sample. Names that differ only in case take one spelling."""
    if not isinstance(cohort, Expression):
        raise InputError(
            f"Expected a cohort from read_expression or load_cohort, not a {type(cohort).__name__}."
        )
    names = {
        sample: name for sample, value in cohort.column(label).dropna().items() if (name := class_name(value))
    }
    if not names:
        raise InputError(f"No sample of {cohort.name!r} has a value in {label!r}.")
    if (found := len({level_key(name) for name in names.values()})) > most:
        raise InputError(
            f"{label!r} has {found} different values in {cohort.name!r}. "
            "Choose a column that sorts the samples into a few classes."
        )
    chosen = {level_key(name): name for name in reversed([*spellings, *sorted(names.values())])}
    samples = pd.Index(list(names), name=cohort.samples.index.name)
    return pd.Series([chosen[level_key(name)] for name in names.values()], samples)


def patients_of(cohort: Expression, samples: pd.Index) -> pd.Series:
    """Return the patient of each of these samples, as far as the sample sheet or a TCGA barcode tells."""
    column = next((name for name in cohort.samples if _PATIENT.fullmatch(str(name))), None)
    named = pd.Series(dtype=object) if column is None else cohort.samples[column][samples].dropna()
    barcodes = samples[are_barcodes(samples)]
    known = dict(zip(barcodes, patient_of(barcodes), strict=True)) | named.to_dict()
    return pd.Series(known, dtype=object).map(level_key)


def count_repeated(cohort: Expression, classes: pd.Series) -> int:
    """Count the samples in `classes` that come from a patient already counted."""
    return int(patients_of(cohort, classes.index).duplicated().sum())


def class_names(pilot: Expression, label: str, positive: object, negative: object) -> list[str]:
    """Spell the positive and the negative class as the pilot does."""
    classes = read_classes(pilot, label, most=MOST_LEVELS if negative is None else inf)
    known = {level_key(name): name for name in sorted(classes.unique())}
    wanted = [class_name(name) for name in (positive, negative) if name is not None]
    for name in wanted:
        if level_key(name) not in known:
            error = unknown_name(f"class in the pilot's {label!r} called", name, known.values())
            raise InputError(" ".join([str(error), *pilot.notes]))
    names = list(dict.fromkeys([*(known[level_key(name)] for name in wanted), *known.values()]))
    if len(names) < 2 or len({level_key(name) for name in wanted}) < len(wanted):
        found = f"Two different classes are needed; the pilot's {label!r} has {name_some(names)}."
        raise InputError(" ".join([found, *pilot.notes]))
    return names[:2]


def to_analyse(
    cohort: Expression, label: str, names: Sequence[str], *, others: bool
) -> tuple[pd.Series, dict[str, int]]:
    """Return the classes of the samples to analyse, and count those supplied, left out and kept.

    Of a patient's several samples in one class, the first by id is kept. Unless `others` are expected, a
    third class is taken for a slip.
    """
    classes = read_classes(cohort, label, names, inf if others else MOST_LEVELS)
    if not others and len(found := dict.fromkeys([*names, *sorted(classes)])) > 2:
        raise InputError(
            f"{label!r} has {len(found)} classes: {name_some(found, MOST_LEVELS)}. Mend any misspelling, or "
            f"set negative to the class to compare with {names[0]!r}; others are left out."
        )
    classes = classes.reindex(cohort.samples.index)
    patients = patients_of(cohort, classes.index.sort_values())
    further = pd.concat([patients, classes.loc[patients.index]], axis=1).duplicated()
    reasons = {
        "Left out: no label": cohort.column(label).isna(),
        "Left out: another class": ~classes.isin(names),
        _FURTHER: classes.index.isin(patients.index[further]),
    }
    kept, record = leave_out(len(cohort), reasons)
    if not kept.any():
        raise InputError(f"No sample of {cohort.name!r} has {label!r} equal to {names[0]!r} or {names[1]!r}.")
    counts = {"Supplied": len(cohort)} | dict.fromkeys(reasons, 0) | dict(record.to_numpy())
    return classes[kept], counts | {ANALYSED + name: int((classes[kept] == name).sum()) for name in names}


def accounts(counts: Mapping[str, dict[str, int]]) -> pd.DataFrame:
    """Set the cohorts' counts from `to_analyse` side by side."""
    table = pd.DataFrame(counts)
    return table if table.loc[_FURTHER].any() else table.drop(_FURTHER)


def characteristics(cohort: Expression, label: str, *, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Describe the samples of each class: the table that opens a clinical paper.

    `label` is the column of classes. Only `columns` are shown, since no rule can tell which are private.
    Each cell is text: the median (quartiles) of a measurement, or the count at a level.
    """
    classes = read_classes(cohort, label)
    rows = {("Samples", ""): classes.groupby(classes).size().astype(str)}
    for name in () if columns is None else columns:
        values = cohort.column(name)[classes.index]
        levels, numeric = values.nunique(), pd.api.types.is_numeric_dtype(values)
        few = 0 < levels <= min(MOST_LEVELS, values.count() / 2)
        if numeric and not few:
            rows[name, "median (quartiles)"] = values.astype(float).groupby(classes).agg(_quartiles)
        elif levels > max(MOST_LEVELS, values.count() / 2):
            raise InputError(
                f"{name!r} differs for most samples, so it could identify patients. Take it out of "
                "characteristics."
            )
        else:
            text = values.dropna().astype(object).map(class_name)
            counts = pd.crosstab(text, classes).reindex(columns=sorted(classes.unique()), fill_value=0)
            rows |= {(name, level): row.astype(str) for level, row in counts.iterrows()}
        if values.isna().any():
            rows[name, "unknown"] = values.isna().groupby(classes).sum().astype(str)
    return pd.DataFrame(rows).T.rename_axis(index=["Characteristic", "Level"], columns=None)


def _quartiles(values: pd.Series) -> str:
    if not values.count():
        return ""
    return "{:.4g} ({:.4g} to {:.4g})".format(*values.quantile([0.5, 0.25, 0.75]))
