"""Lines a pilot and an independent cohort up, gene by gene, and refuses pairs that would mislead."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ..datasets.symbols import current_symbols
from ..errors import InputError, check_choice, name_some
from ..io.expression import Expression
from ..standardising import mean_and_sd, standardise
from .labels import patients_of
from .scaling import ScaleCheck, compare_scales

Scaling = Literal["pilot", "cohort"] | None
# Rank sums are exact in single precision well beyond this.
LARGEST_PILOT = 5_000


@dataclass(frozen=True, eq=False, repr=False)
class Pair:
    """Two cohorts with the same rows.

    Attributes
    ----------
    pilot, independent : ndarray of shape (rows, samples)
        Both on the pilot's scale, NaN where missing.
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

    @property
    def has_probes(self) -> bool:
        """Whether the rows are probes with a gene symbol of their own."""
        return not self.symbols.index.equals(pd.Index(self.symbols))

    @cached_property
    def standardised(self) -> tuple[np.ndarray, np.ndarray]:
        """Both matrices as z-scores on the pilot's mean and SD."""
        scale = mean_and_sd(self.pilot)
        return standardise(self.pilot, *scale), standardise(self.independent, *scale)

    @cached_property
    def row_of_gene(self) -> pd.Series:
        """The row that stands for each gene: of several probes, the one that varies most in the pilot."""
        rows = np.argsort(-mean_and_sd(self.pilot)[1].ravel(), kind="stable")
        genes = pd.Index(_keys(self.symbols, self.hgnc).to_numpy()[rows])
        return pd.Series(rows, genes)[genes.notna() & ~genes.duplicated()].sort_index()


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
    if scaling is not None:
        check_choice("scaling", scaling, ("pilot", "cohort"))
    if len(shared := pilot.samples.index.astype(str).intersection(independent.samples.index.astype(str))):
        raise InputError(
            f"{len(shared)} sample ids are in both cohorts ({name_some(shared, 3)}), so the test would not "
            "be independent. Remove them from one cohort, or give different patients different ids."
        )
    patients = patients_of(pilot, pilot_classes.index), patients_of(independent, independent_classes.index)
    if shared_patients := sorted(set(patients[0]) & set(patients[1])):
        raise InputError(
            f"The sample sheets name {len(shared_patients)} patients in both cohorts "
            f"({name_some(shared_patients, 3)}), so the test would not be independent. Keep each patient's "
            "samples in one cohort, or give different patients different ids."
        )
    if len(pilot_classes) > LARGEST_PILOT:
        raise InputError(f"The pilot has {len(pilot_classes):,} samples; the limit is {LARGEST_PILOT:,}.")

    by_probe = _share_a_platform(pilot, independent)
    old, new = (c.values if by_probe else _by_gene(c, hgnc) for c in (pilot, independent))
    rows = old.index.intersection(new.index).sort_values()
    if rows.empty:
        raise InputError(
            f"The cohorts share no gene: the pilot has {name_some(pilot.genes.dropna(), 3)}, the other "
            f"{name_some(independent.genes.dropna(), 3)}. Give each a platform table from probes to symbols."
        )
    train = _matrix(old, rows, pilot_classes.index)
    mean, sd = mean_and_sd(train)
    usable = np.isfinite(sd.ravel()) & (np.isnan(train).mean(axis=1) <= 0.5)
    if not usable.all():
        rows, train, mean, sd = rows[usable], train[usable], mean[usable], sd[usable]
    test = _matrix(new, rows, independent_classes.index)
    if np.isnan(test).all():
        raise InputError("No shared gene both varies in the pilot and is measured in the independent cohort.")
    missing = float(np.isnan(train).mean()), float(np.isnan(test).mean())

    scale_check = compare_scales(mean, sd, train.shape[1], test)
    if scaling is None and scale_check.mismatched:
        raise InputError(
            f"The cohorts are on different scales: the typical gene's mean is {scale_check.shift:.1f} pilot "
            f"SDs away and its spread is {scale_check.spread:.2g} times the pilot's, so the model's "
            "threshold would not carry over. Put both in the same units, or set scaling to 'cohort' to "
            "standardise each cohort by itself (this assumes a similar mix of patients), or to 'pilot' to "
            "go on as they are."
        )
    if scaling == "cohort":
        if test.shape[1] < 3:
            raise InputError("Scaling by cohort needs at least three independent samples.")
        test = standardise(test, *mean_and_sd(test))
        test *= sd
        test += mean
    annotated = pilot if pilot.symbols is not None else independent
    symbols = annotated.genes.reindex(rows) if by_probe else rows.to_series()
    return Pair(
        pilot=train,
        independent=test,
        symbols=symbols,
        pilot_classes=pilot_classes,
        independent_classes=independent_classes,
        scaling=scaling or "pilot",
        scale_check=scale_check,
        by_probe=by_probe,
        n_in_pilot=len(old),
        n_unusable=int((~usable).sum()),
        missing=missing,
        hgnc=hgnc,
        n_repeated=sum(int(each.duplicated().sum()) for each in patients),
    )


def _share_a_platform(pilot: Expression, independent: Expression) -> bool:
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


def _matrix(values: pd.DataFrame, rows: pd.Index, samples: pd.Index) -> np.ndarray:
    matrix = values.to_numpy(float).take(values.index.get_indexer(rows), axis=0)
    return (
        matrix if values.columns.equals(samples) else matrix.take(values.columns.get_indexer(samples), axis=1)
    )
