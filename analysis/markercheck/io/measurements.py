"""What a matrix of genes needs before use: plain names for rows and samples, and a logarithmic scale."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice
from .cells import as_text

# What a file may hold, and what a report says of it.
UNITS = {
    "counts": "The values were read as raw counts, and put on the scale log2(counts per million + 1).",
    "linear": "The values were read as unlogged, such as TPM or intensities, and put on the scale "
    "log2(value + 1), with any negative value taken as 0.",
    "ratios": "The values were read as unlogged ratios, and put on the scale log2(ratio).",
    "log": "The values were used as they are, being taken for logarithms or scores.",
}
LARGEST_LOGARITHM, LARGEST_PERCENTAGE, LARGEST_H_SCORE, LARGEST_CODE = 50, 100, 300, 10_000

ENSEMBL_VERSION = re.compile(r"(?<=\d{11})\.\d+(?=(_PAR_Y)?$)")
# HTSeq and STAR put their tallies of unassigned reads among the genes.
_COUNTER = re.compile(
    r"X?__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
)


def without_versions(names: pd.Index) -> pd.Index:
    """Write ENSG00000141510.17 as ENSG00000141510: the version changes from release to release."""
    return names.map(
        lambda name: ENSEMBL_VERSION.sub("", name) if str(name).startswith("ENS") else name, "ignore"
    )


def row_names(table: pd.DataFrame) -> pd.Index:
    """Name a matrix's rows by its first column. As in cBioPortal, an Entrez id stands in for a blank."""
    names = table.iloc[:, 0].map(as_text, na_action="ignore").astype(object)
    for _, entrez in table.filter(regex="(?i)^entrez").items():
        names = names.where(names.notna(), entrez.map(as_text, na_action="ignore").to_numpy())
    return without_versions(pd.Index(names))


def is_counter(names: pd.Index) -> np.ndarray:
    """Mark the rows that count reads of no gene."""
    return np.array([bool(_COUNTER.fullmatch(str(name))) for name in names], bool)


def is_ensembl(names: pd.Index) -> np.ndarray:
    """Mark Ensembl's ids of genes and transcripts."""
    return np.asarray(names.astype(str).str.match(r"ENS[A-Z]*[GT]\d{11}"), bool)


def restore_names(labels: pd.Index, ids: Iterable[str]) -> pd.Index:
    """Undo what R does to headings, as in X1.T for 1-T, where just one of the `ids` can have become it."""
    known = {id.casefold(): id for id in ids}
    origins: dict[str, list[str]] = {}
    for key, id in known.items():
        name = re.sub(r"[^\w.]", ".", key if re.match(r"[^\W\d_]|\.(?!\d)", key) else f"x{key}")
        origins.setdefault(name, []).append(id)
    taken = {str(label).casefold() for label in labels}
    certain = {name: id for name, (id, *others) in origins.items() if not (others or id.casefold() in taken)}
    return labels.map(lambda label: certain.get(str(label).casefold(), label), "ignore")


def per_million(counts: pd.DataFrame) -> pd.DataFrame:
    """Give genes x samples in millionths of each sample's total."""
    return 1e6 * counts / counts.sum()


def on_log_scale(values: pd.DataFrame, units: str | None = None) -> tuple[pd.DataFrame, str]:
    """Log a matrix of genes x samples if it needs it, and name its `UNITS`.

    Each sample is transformed by itself, so none tells on another.
    """
    units = units or _recognise(values)
    check_choice("value for units", units, UNITS)
    if units == "log":
        return values, units
    if units != "linear" and (values < 0).any(axis=None):
        raise InputError(f"The matrix has negative values, so it does not hold {units}. Change units.")
    if units == "ratios":
        return np.log2(values.where(values > 0)), units
    if units == "counts":
        values = per_million(values)
    return np.log2(1 + values.clip(lower=0)), units


def _recognise(table: pd.DataFrame) -> str:
    """Judge by the typical sample, less its few extremes, so that no stray row or column decides."""
    some = table.iloc[:, :: 1 + table.shape[1] // 200].dropna(axis=1, how="all")
    if some.empty:
        return "log"
    outlines = pd.DataFrame(_outline(sample) for sample in some.to_numpy().T)
    lowest, low, middle, high, whole = outlines.median()
    negative, largest = (table < 0).any(axis=None), some.max(axis=None)
    around_one = ((outlines["middle"] - 1).abs() < 0.25).mean() > 0.9
    if len(table) >= 100 and around_one and 0 < lowest < 0.5 and high > 2:
        return "linear" if negative else "ratios"
    if high <= LARGEST_LOGARITHM:
        # Methylation's betas and whole-number scores can be skewed too, but need no logarithm.
        if negative or whole or largest <= 1 or not _varies_by_factors(some):
            return "log"
        return "ratios" if middle < 1 and not (table == 0).any(axis=None) else "linear"
    # Scores stop at a ceiling that most samples come near, and so do Ct values with 999 for "undetermined".
    bounded = largest <= (LARGEST_H_SCORE if whole else LARGEST_PERCENTAGE)
    capped = 0.8 * largest < high <= LARGEST_CODE
    centred = low < -high / 4 or (low < 0 and middle < 1)
    if centred or ((bounded or capped) and is_ensembl(table.index).mean() < 0.5):
        raise InputError(
            f"A typical sample's values run from about {low:.3g} to {high:.3g}, around {middle:.3g}, which "
            f"does not tell whether they need a logarithm. Set units to 'counts' for raw counts, 'linear' "
            "for TPM or unlogged intensities, 'ratios' for unlogged ratios, or 'log' to use them as they "
            "are, as for scores, percentages and Ct values. Leave a cell blank where a code means missing."
        )
    return "counts" if whole and not negative else "linear"


def _outline(sample: np.ndarray) -> dict[str, float]:
    ordered = np.sort(sample[~np.isnan(sample)])
    extremes = min(2 + len(ordered) // 1000, (len(ordered) - 1) // 2)
    return {
        "lowest": ordered[0],
        "low": ordered[extremes],
        "middle": np.median(ordered),
        "high": ordered[-1 - extremes],
        "whole": float((ordered % 1 == 0).mean() > 0.99),
    }


def _varies_by_factors(table: pd.DataFrame) -> bool:
    """Tell whether the highest genes have long upper tails. Unlogged ones do, and their logarithms do not."""
    if len(table) < 20 or table.shape[1] < 8:
        return False
    highest = table[table.median(axis=1).rank(ascending=False) <= max(10, len(table) / 10)]
    # Poor samples give Ct values long tails too, but vary them little for their size.
    spread = highest.std(axis=1) / highest.mean(axis=1)
    return bool(highest.skew(axis=1).median() > 1 and spread.median() > 0.3)
