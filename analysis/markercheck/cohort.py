"""A survival cohort: who the patients are, what was measured and what happened."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .errors import InputError, check_choice, name_some, unknown_name
from .exclusions import leave_out, no_exclusions
from .outcome import Outcome, new_outcome
from .terms import AskedTerm, Design, Term, Terms, as_rows, read_term

Variables = str | Iterable[str]
_WORKED_OUT = ("_snapshot", "_is_snapshot", "_rows", "_encoder", "_design", "_clinical")


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Patients with a censored outcome and two blocks of variables. `read_cohort` makes one from a file.

    It is checked however it is made. An edit to `data` is checked too, and counts in whatever is computed
    next; results that exist keep the data that they came from.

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
    event_coding : dict
        Each value of the source's status column, and whether it was counted as an event; empty if unknown.
    chosen_on_outcome : bool
        The markers were picked by looking at these patients' outcomes, so no test of them is fair.
    competing : ndarray of bool or None
        True where follow-up ended in an event that forestalls the one of interest.
    yes_no : bool
        `event` is a yes/no outcome, such as response. Every `time` is then 1.
    strata_name : str
        The column that `strata` came from, where a stratified model looks for them in a new table.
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
    event_coding: Mapping[str, bool] = field(default_factory=dict)
    chosen_on_outcome: bool = False
    competing: np.ndarray | None = None
    yes_no: bool = False
    strata_name: str = "strata"

    def __post_init__(self) -> None:
        self._read_outcome()
        vars(self).update(clinical=_as_tuple(self.clinical), molecular=_as_tuple(self.molecular))
        _checked_rows(self)
        vars(self)["terms"] = _settled_terms(self)

    def _read_outcome(self) -> None:
        observed = new_outcome(self.time, self.event, self.strata, self.competing, self.yes_no)
        vars(self).update(
            time=observed.time, event=observed.event, strata=observed.strata, _observed=observed
        )
        vars(self)["competing"] = observed.competing

    def __getstate__(self) -> dict[str, object]:
        """Copy or send the fields alone, and never what was worked out from them."""
        return {name: value for name, value in vars(self).items() if name not in _WORKED_OUT}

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

    @property
    def n_informative(self) -> int:
        """What limits a model's size: the number of events or, of yes and no, the rarer."""
        return min(self.n_events, len(self) - self.n_events) if self.yes_no else self.n_events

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
        names, clinical = self.resolve(variables), set(self.clinical)
        return self._changed(
            data=self.data[names],
            clinical=tuple(name for name in names if name in clinical),
            molecular=tuple(name for name in names if name not in clinical),
            terms={name: self.terms[name] for name in names if name in self.terms},
        )

    def _changed(self, **fields: object) -> Self:
        """Do as `replace` does for changes that keep a cohort valid, and so without its checks."""
        changed = object.__new__(type(self))
        vars(changed).update(self.__getstate__(), **fields)
        return changed

    def with_terms(self, terms: Mapping[str, AskedTerm]) -> Self:
        """Set these variables' terms, and keep the others'."""
        settled = {name: _settled(name, term, self.data) for name, term in terms.items()}
        known = self.snapshot()
        terms, snapshot = {**self.terms, **settled}, snapshot_with(known, settled)
        # Made from a snapshot, it must not share the data: an edit would reach the results that hold it.
        return self._changed(
            data=self.data.copy() if known is self else self.data, terms=terms, _snapshot=snapshot
        )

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
        per_patient = {name: getattr(self, name) for name in ("time", "event", "strata", "competing")}
        kept = {name: values[rows] for name, values in per_patient.items() if values is not None}
        taken = self._changed(data=self.data.iloc[rows], terms=_settled_terms(self), **kept)
        taken._read_outcome()
        return taken

    def for_competing_event(self) -> Self:
        """Exchange the two events' roles, to model the competing one."""
        if self.competing is None:
            raise InputError("The cohort has no competing event.")
        return replace(self, event=self.competing, competing=self.event)

    def without(self, reasons: Mapping[str, ArrayLike]) -> Self:
        """Leave out the patients who are marked under each reason, and count them in `exclusions`."""
        kept, exclusions = leave_out(len(self), reasons, self.exclusions)
        return self if kept.all() else replace(self.take(kept), exclusions=exclusions)

    def column_mask(self, variables: Variables) -> np.ndarray:
        """Mark the design columns that belong to a block or to the named variables."""
        names = set(self.resolve(variables))
        return np.array([name in names for name in self.encoder.layout.variables], dtype=bool)

    @property
    def observed(self) -> Outcome:
        """What happened: the times, events and strata."""
        return vars(self)["_observed"]

    def snapshot(self) -> Self:
        """Give a checked copy that no later edit to this cohort reaches. It is made again after any edit."""
        state = vars(self)
        if state.get("_is_snapshot"):
            return self
        if "_snapshot" not in state or not _same_variables(state["_snapshot"], self):
            rows, terms = _checked_rows(self), _settled_terms(self)
            state["_snapshot"] = self._changed(
                data=self.data.copy(), terms=terms, _is_snapshot=True, _rows=rows
            )
        return state["_snapshot"]

    @cached_property
    def _encoder(self) -> Terms:
        return Terms.of_rows(self.data.columns, *vars(self)["_rows"], self.terms)  # type: ignore[call-arg]

    @cached_property
    def _design(self) -> Design:
        return self._encoder.encode()

    @cached_property
    def _clinical(self) -> Self:
        levels, rows = vars(self)["_rows"]
        places = [self.data.columns.get_loc(name) for name in self.clinical]
        return self._changed(
            data=self.data.take(places, axis=1),
            molecular=(),
            terms={name: self.terms[name] for name in self.clinical if name in self.terms},
            _is_snapshot=True,
            _rows=({name: levels[name] for name in self.clinical if name in levels}, rows[places]),
        )

    @property
    def encoder(self) -> Terms:
        """The terms as learnt from these patients; its ``apply`` encodes any other table in the same way."""
        return self.snapshot()._encoder

    @property
    def design(self) -> Design:
        """The variables as a numeric matrix."""
        return self.snapshot()._design

    @property
    def has_clinical_record(self) -> np.ndarray:
        """Mark the patients with no clinical gap. In the others, a marker would get credit for filling it."""
        places = [self.data.columns.get_loc(name) for name in self.clinical]
        return ~np.isnan(self.encoder.values[places]).any(axis=0)

    def with_data(self, data: pd.DataFrame, clinical: set[str]) -> Self:
        """Give the same patients other variables; those named in `clinical` form the clinical block."""
        return replace(
            self,
            data=data,
            clinical=tuple(name for name in data if name in clinical),
            molecular=tuple(name for name in data if name not in clinical),
            terms={name: self.terms[name] for name in data if name in self.terms},
        )


def snapshot_with(cohort: Cohort, terms: Mapping[str, Term]) -> Cohort:
    """Give ``cohort.with_terms(terms).snapshot()`` without copying or checking the data again."""
    known = cohort.snapshot()
    return known._changed(terms={**known.terms, **terms}, _is_snapshot=True, _rows=vars(known)["_rows"])


def clinical_snapshot(cohort: Cohort) -> Cohort:
    """Give ``cohort.select("clinical").snapshot()`` without checking the data again."""
    return cohort.snapshot()._clinical


def _as_tuple(names: Variables) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _same_variables(one: Cohort, other: Cohort) -> bool:
    # Equal categoricals may still have different reference levels.
    return (
        one.data.equals(other.data)
        and (one.terms == other.terms)
        and all(
            list(other.data[name].array.categories) == list(levels)
            for name, levels in vars(one)["_rows"][0].items()
        )
    )


def _checked_rows(cohort: Cohort) -> tuple[dict[str, pd.Index], np.ndarray]:
    data, blocks = cohort.data, cohort.clinical + cohort.molecular
    if not isinstance(data, pd.DataFrame) or len(data) != len(cohort):
        raise InputError(f"data must be a DataFrame with a row for each of the {len(cohort):,} patients.")
    if not (len(blocks) == data.shape[1] == len(set(blocks).intersection(data.columns))):
        counts = Counter(blocks) + Counter(data.columns)
        odd = [name for name, count in counts.items() if count != 2 or name not in blocks or name not in data]
        raise InputError(
            f"Each variable must be one column of data and in one block, unlike {name_some(odd)}."
        )
    return as_rows(data)


def _settled_terms(cohort: Cohort) -> dict[str, Term]:
    return {name: _settled(name, term, cohort.data) for name, term in cohort.terms.items()}


def _settled(name: str, term: AskedTerm, data: pd.DataFrame) -> Term:
    """Read a term once, against all the patients, so that it means the same in any subset of them."""
    if isinstance(term, Term):
        return term
    check_choice("variable for terms", name, data.columns)
    return read_term(term, data[name])
