"""Lines a pilot and an independent cohort up, gene by gene, and refuses pairs that would mislead."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ..datasets.symbols import current_symbols
from ..errors import InputError, check_choice, name_some
from ..io.expression import Expression
from ..overlap import alike_pairs, refuse_shared_ids
from ..standardising import is_usable, mean_and_sd, standardise_both, z_scores
from .labels import count_repeated, patients_of

Scaling = Literal["pilot", "cohort"] | None
# Rank sums are exact in single precision well beyond this.
LARGEST_PILOT = 5_000


@dataclass(frozen=True)
class ScaleCheck:
    """How the typical gene of the independent cohort differs from the pilot.

    Attributes
    ----------
    shift : float
        The median, over genes, of the distance between the two means in pilot SDs.
    spread : float
        The median ratio of the independent SD to the pilot's.
    mismatched : bool
        True if the shift passes half an SD by 1.5 standard errors, or the spread has doubled or halved.
    """

    shift: float
    spread: float
    mismatched: bool


@dataclass(frozen=True, eq=False, repr=False)
class Pair:
    """Two cohorts with the same rows.

    Attributes
    ----------
    pilot, independent : ndarray of shape (rows, samples)
        Both on the pilot's scale, NaN where missing. A saved classifier's pilot has no samples.
    symbols : Series
        The gene of each row, indexed by the row's name. Rows are in alphabetical order, which settles
        ties in a ranking whatever the order of the files.
    pilot_classes, independent_classes : Series
        By sample id.
    scaling : {"pilot", "cohort"}
    scale_check : ScaleCheck
        Made before any rescaling.
    by_probe : bool
        True if rows were matched by probe, False if by gene.
    n_in_pilot, n_unusable : int
        The rows that the pilot has, and the shared ones left out as constant or mostly missing in it.
    missing : tuple of float
        The share of values missing in each cohort.
    hgnc : bool
        Whether symbols are brought up to date with the HGNC table.
    n_repeated : int
        The samples that, by the sample sheets, come from a patient already counted.
    units : tuple of str
        What each cohort's file held.
    """

    pilot: np.ndarray
    independent: np.ndarray
    symbols: pd.Series
    pilot_classes: pd.Series
    independent_classes: pd.Series
    scaling: str
    scale_check: ScaleCheck
    by_probe: bool
    n_in_pilot: int
    n_unusable: int
    missing: tuple[float, float]
    hgnc: bool
    n_repeated: int
    units: tuple[str, str]

    @property
    def has_probes(self) -> bool:
        """Whether the rows are probes with a gene symbol of their own."""
        return not self.symbols.index.equals(pd.Index(self.symbols))

    @cached_property
    def standardised(self) -> tuple[np.ndarray, np.ndarray]:
        """Both matrices as z-scores on the pilot's mean and SD."""
        return standardise_both(self.pilot, self.independent)

    @cached_property
    def row_of_gene(self) -> pd.Series:
        """The row that stands for each gene: of several probes, the one that varies most in the pilot."""
        rows = np.argsort(-mean_and_sd(self.pilot)[1].ravel(), kind="stable")
        genes = pd.Index(_keys(self.symbols, self.hgnc).to_numpy()[rows])
        return pd.Series(rows, genes)[genes.notna() & ~genes.duplicated()].sort_index()


def refuse_overlap(pilot: Expression, independent: Expression, old: pd.Index, new: pd.Index) -> None:
    """Refuse cohorts that share a sample, or whose `old` and `new` samples share a patient."""
    ids = {
        "sample ids": (pilot.samples.index.to_series(), independent.samples.index.to_series()),
        "patients named in the sample sheets": (patients_of(pilot, old), patients_of(independent, new)),
    }
    for kind, (first, second) in ids.items():
        if second.isin(first).any() and _start_at_one(first) and _start_at_one(second):
            second = second[_match_namesakes(pilot, independent, first, second)]
        refuse_shared_ids(kind, pd.Index(first), pd.Index(second))


def _start_at_one(ids: pd.Series) -> bool:
    """Tell 1, 2, 3 or S01, S02, which every hospital uses for its own patients."""
    numbers = ids.astype(str).str.extract(r"^\D*([0-9]+)\D*$", expand=False).astype(float)
    return bool(numbers.notna().all() and numbers.min() <= 1)


def _match_namesakes(
    pilot: Expression, independent: Expression, first: pd.Series, second: pd.Series
) -> np.ndarray:
    """Mark the independent samples that resemble the pilot's of the same id; all, if that cannot be told."""
    pair = pair_cohorts(pilot, independent, first, second, scaling="pilot", hgnc=False)
    if (alike := alike_pairs(pd.DataFrame(pair.pilot), pd.DataFrame(pair.independent))) is None:
        return np.ones(len(second), bool)
    namesakes = first.to_numpy()[:, None] == second.to_numpy()
    old, new = (z_scores(z_scores(values).T) for values in (pair.pilot, pair.independent))
    nearest = namesakes[(old @ new.T).argmax(axis=0), np.arange(len(second))]
    # A faint likeness counts if it is common: chance makes few samples their namesake's nearest.
    same = nearest & (nearest.sum() >= namesakes.any(axis=0).sum() / 3)
    rows, columns = alike[["pilot", "independent"]].to_numpy(int).T
    same[columns[namesakes[rows, columns]]] = True
    return same


def pair_cohorts(
    pilot: Expression,
    independent: Expression,
    pilot_classes: pd.Series,
    independent_classes: pd.Series,
    *,
    scaling: Scaling,
    hgnc: bool,
) -> Pair:
    """Match the rows of the samples that have a class. Which rows are usable is decided on the pilot."""
    if len(pilot_classes) > LARGEST_PILOT:
        raise InputError(f"The pilot has {len(pilot_classes):,} samples; the limit is {LARGEST_PILOT:,}.")

    by_probe = share_a_platform(pilot, independent)
    tables = [cohort.values if by_probe else _by_gene(cohort, hgnc) for cohort in (pilot, independent)]
    rows = tables[0].index.intersection(tables[1].index).sort_values()
    if rows.empty:
        raise InputError(
            f"The cohorts share no gene: the pilot has {name_some(pilot.genes.dropna(), 3)}, the other "
            f"{name_some(independent.genes.dropna(), 3)}. Give each a platform table from probes to symbols."
        )
    old = tables[0].loc[rows, pilot_classes.index].to_numpy(float)
    usable = is_usable(old)
    rows, old = rows[usable], np.ascontiguousarray(old[usable])
    new = np.ascontiguousarray(tables[1].loc[rows, independent_classes.index], float)
    if np.isnan(new).all():
        raise InputError("No shared gene both varies in the pilot and is measured in the independent cohort.")

    units = pilot.units, independent.units
    new, scale_check = on_pilot_scale(new, *mean_and_sd(old), old.shape[1], scaling, units)
    annotated = pilot if pilot.symbols is not None else independent
    return Pair(
        pilot=old,
        independent=new,
        symbols=annotated.genes.reindex(rows) if by_probe else rows.to_series(),
        pilot_classes=pilot_classes,
        independent_classes=independent_classes,
        scaling=scaling or "pilot",
        scale_check=scale_check,
        by_probe=by_probe,
        n_in_pilot=len(tables[0]),
        n_unusable=int((~usable).sum()),
        missing=(float(np.isnan(old).mean()), float(np.isnan(new).mean())),
        hgnc=hgnc,
        n_repeated=count_repeated(pilot, pilot_classes) + count_repeated(independent, independent_classes),
        units=units,
    )


def find_duplicates(pilot: Expression, independent: Expression, *, hgnc: bool = True) -> pd.DataFrame | None:
    """List pairs of samples so alike that they may come from one patient. No label is used.

    Genes are standardised within each cohort. Tumours of one subtype correlate well too, so a pair
    must also stand out once the patterns that many samples share have been damped. A second piece of
    a tumour on another platform can be missed, above all with few genes.

    Returns
    -------
    DataFrame or None
        The ``pilot`` and ``independent`` ids, their ``correlation`` (at least 0.6, and 0.4 after damping)
        and ``distinctness`` (at least 6 robust SDs above the typical pair). None unless there are 30 genes
        and each cohort has from 4 to 5,000 samples.
    """
    old, new = (cohort.samples.index.to_series() for cohort in (pilot, independent))
    refuse_overlap(pilot, independent, old.index, new.index)
    pair = pair_cohorts(pilot, independent, old, new, scaling="pilot", hgnc=hgnc)
    return alike_pairs(pd.DataFrame(pair.pilot, columns=old), pd.DataFrame(pair.independent, columns=new))


def values_for(wanted: Expression, cohort: Expression, *, by_probe: bool, hgnc: bool) -> pd.DataFrame:
    """Give a cohort's values for the rows of `wanted`, matched by probe or else by gene."""
    if by_probe:
        return cohort.values.reindex(wanted.values.index)
    return _by_gene(cohort, hgnc).reindex(_keys(wanted.genes, hgnc)).set_axis(wanted.values.index)


def _compare_scales(new: np.ndarray, mean: np.ndarray, sd: np.ndarray, n_pilot: int) -> ScaleCheck:
    new_mean, new_sd = mean_and_sd(new)
    measured, varies = ~np.isnan(new).all(axis=1), np.isfinite(new_sd)
    shift = float(np.median((np.abs(new_mean - mean) / sd)[measured]))
    spread = float(np.median((new_sd / sd)[varies])) if varies.any() else 1.0
    sizes = n_pilot, new.shape[1]
    shifted = shift > 0.5 + 1.5 * np.sqrt(1 / sizes[0] + 1 / sizes[1])
    return ScaleCheck(shift, spread, bool(shifted or (min(sizes) >= 5 and not 0.5 < spread < 2)))


def on_pilot_scale(
    new: np.ndarray, mean: np.ndarray, sd: np.ndarray, n_pilot: int, scaling: Scaling, units: tuple[str, str]
) -> tuple[np.ndarray, ScaleCheck]:
    """Compare new values with the pilot's means and SDs, and move them there if `scaling` is "cohort"."""
    if scaling is not None:
        check_choice("scaling", scaling, ("pilot", "cohort"))
    check = _compare_scales(new, mean, sd, n_pilot)
    if scaling is None and check.mismatched:
        hint = " Raw counts need all their genes, as they are divided by the total." * ("counts" in units)
        raise InputError(
            f"The cohorts are on different scales: the typical gene's mean is {check.shift:.1f} pilot "
            f"SDs away and its spread is {check.spread:.2g} times the pilot's, so the model's "
            "threshold would not carry over. Put both in the same units, or set scaling to 'cohort' to "
            "standardise each cohort by itself (this assumes a similar mix of patients), or to 'pilot' to "
            f"go on as they are. They were read with units {units[0]!r} and {units[1]!r}.{hint}"
        )
    if scaling != "cohort":
        return new, check
    if new.shape[1] < 3:
        raise InputError("Scaling by cohort needs at least three independent samples.")
    return np.where(np.isnan(new), np.nan, z_scores(new) * sd + mean), check


def share_a_platform(pilot: Expression, independent: Expression) -> bool:
    """Tell whether two cohorts' rows are the same probes."""
    rows = pilot.values.index.intersection(independent.values.index)
    share = len(rows) / min(len(pilot.values), len(independent.values))
    if pilot.symbols is None and independent.symbols is None:
        return share == 1
    if share >= 0.5 and pilot.symbols is not None and independent.symbols is not None:
        # Unrelated platforms can both number their probes 1, 2, 3.
        old, new = (cohort.genes[rows].str.upper() for cohort in (pilot, independent))
        return bool((old == new).sum() >= (old.notna() & new.notna()).sum() / 2)
    return share >= 0.5


def _keys(symbols: pd.Series, hgnc: bool) -> pd.Series:
    return symbols.map(current_symbols(symbols.dropna().unique(), hgnc=hgnc).current)


def _by_gene(cohort: Expression, hgnc: bool) -> pd.DataFrame:
    """Average each gene's probes: across platforms, any choice among them would look at the new cohort."""
    return cohort.values.groupby(_keys(cohort.genes, hgnc).to_numpy(), sort=False).mean()
