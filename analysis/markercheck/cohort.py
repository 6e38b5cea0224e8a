"""A survival cohort: who the patients are, what was measured and what happened."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .errors import unknown_name
from .exclusions import leave_out, no_exclusions
from .terms import AskedTerm, Design, Terms

Variables = str | Iterable[str]


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Patients with a censored outcome and two blocks of variables. `read_cohort` makes a checked one.

    Attributes
    ----------
    data : DataFrame
        One row per patient, indexed by id; the clinical variables, then the molecular ones. Each is
        a float or a categorical whose first level is the reference. NaN appears only if imputation
        was asked for; each fit then fills it with the mean of its own training patients.
    time : ndarray of float
        Time to the event or to censoring.
    event : ndarray of bool
        True where the event was seen.
    clinical, molecular : tuple of str
        The variables of each block.
    strata : ndarray or None
        Each patient's centre or study. Strata have their own baseline hazards, and neither pairs
        nor shuffles cross them.
    exclusions : DataFrame
        Columns ``reason`` and ``patients``: how many were left out, and why, in order.
    name, description, outcome, time_unit : str
        Words for reports.
    terms : dict
        How numeric variables enter a model, as in `read_cohort`.
    event_coding : set of str
        The values of the source's status column that were counted as events, if known.
    chosen_on_outcome : bool
        The markers were picked by looking at these patients' outcomes, so no test of them is fair.
    """

    data: pd.DataFrame
    time: np.ndarray
    event: np.ndarray
    clinical: tuple[str, ...]
    molecular: tuple[str, ...]
    strata: np.ndarray | None = None
    exclusions: pd.DataFrame = field(default_factory=no_exclusions)
    name: str = "cohort"
    description: str = ""
    outcome: str = "survival"
    time_unit: str = "time units"
    terms: Mapping[str, AskedTerm] = field(default_factory=dict)
    event_coding: frozenset[str] = frozenset()
    chosen_on_outcome: bool = False

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return (
            f"<Cohort {self.name!r}: {len(self)} patients, {self.n_events} events, "
            f"{len(self.clinical)} clinical and {len(self.molecular)} molecular variables>"
        )

    @property
    def n_events(self) -> int:
        """The number of patients whose event was seen."""
        return int(self.event.sum())

    def resolve(self, variables: Variables) -> list[str]:
        """Turn ``"clinical"``, ``"molecular"``, ``"all"`` or names into names in the cohort's order."""
        every = (*self.clinical, *self.molecular)
        if isinstance(variables, str):
            blocks = {"clinical": self.clinical, "molecular": self.molecular, "all": every}
            if variables in blocks:
                return list(blocks[variables])
            if variables not in every:
                raise unknown_name("block or variable", variables, [*blocks, *every])
            return [variables]
        wanted = set(variables)
        if unknown := wanted.difference(every):
            raise unknown_name("variable", min(unknown, key=str), every)
        return [name for name in every if name in wanted]

    def select(self, variables: Variables) -> Self:
        """Keep one block or the named variables, for the same patients."""
        names = self.resolve(variables)
        return self.with_data(self.data[names], set(self.clinical))

    def select_columns(self, columns: Iterable[str]) -> Self:
        """Keep the variables of the named design columns. A single level becomes a numeric variable."""
        design, levels = self.design, self.encoder.levels
        kept: dict[str, np.ndarray | pd.Series] = {}
        for at in np.flatnonzero(np.isin(design.columns, list(columns))):
            name = design.variables[at]
            kept |= {design.columns[at]: design.matrix[:, at]} if name in levels else {name: self.data[name]}
        clinical = {*self.clinical, *design.columns[self.column_mask("clinical")]}
        return self.with_data(pd.DataFrame(kept, self.data.index), clinical)

    def take(self, rows: np.ndarray) -> Self:
        """Keep the patients at these positions, or where this mask is true."""
        strata = None if self.strata is None else self.strata[rows]
        return replace(
            self, data=self.data.iloc[rows], time=self.time[rows], event=self.event[rows], strata=strata
        )

    def without(self, reasons: Mapping[str, ArrayLike]) -> Self:
        """Leave out the patients who are marked under each reason, and count them in `exclusions`."""
        kept, exclusions = leave_out(len(self), reasons, self.exclusions)
        return self if kept.all() else replace(self.take(kept), exclusions=exclusions)

    def column_mask(self, variables: Variables) -> np.ndarray:
        """Mark the design columns that belong to a block or to the named variables."""
        names = set(self.resolve(variables))
        return np.array([name in names for name in self.design.variables], dtype=bool)

    @cached_property
    def encoder(self) -> Terms:
        """The terms as learnt from these patients; its ``apply`` encodes any other table in the same way."""
        return Terms.learn(self.data, self.terms)

    @cached_property
    def design(self) -> Design:
        """The variables as a numeric matrix."""
        return self.encoder.encode()

    @property
    def has_clinical_record(self) -> np.ndarray:
        """Mark the patients with no clinical gap. In the others, a marker would get credit for filling it."""
        return ~np.isnan(self.encoder.values[self.data.columns.isin(self.clinical)]).any(axis=0)

    def with_data(self, data: pd.DataFrame, clinical: set[str]) -> Self:
        """Give the same patients other variables; those named in `clinical` form the clinical block."""
        return replace(
            self,
            data=data,
            clinical=tuple(name for name in data if name in clinical),
            molecular=tuple(name for name in data if name not in clinical),
        )
