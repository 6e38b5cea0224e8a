"""An expression cohort: a matrix of measurements and what is known of each sample."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError, unknown_name
from ..exclusions import leave_out
from ..levels import level_key

Level = str | float | bool
Class = TypeVar("Class")


def class_labels(classes: Collection[Class], labels: Mapping[str, str]) -> dict[Class, Class | str]:
    """Give each class its label, or else its own name. No two may become one."""
    words = {level_key(name): text for name, text in labels.items()}
    names: dict[Class, Class | str] = {name: words.get(level_key(name), name) for name in classes}
    before, after = ({level_key(name) for name in side} for side in (names, names.values()))
    if len(after) < len(before) or "" in after - before:
        raise InputError("labels must give each class a name of its own, and none may be blank.")
    return names


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """Expression values with their sample sheet. `read_expression` makes a checked one.

    Attributes
    ----------
    values : DataFrame of shape (genes or probes, samples)
        Floats, NaN where not measured.
    samples : DataFrame
        Indexed by sample id, in the order of the columns of `values`.
    symbols : Series or None
        The gene of each probe, NaN where unknown. None if the rows are named by gene.
    name, description : str
        Words for reports.
    notes : tuple of str
        What was left out or merged on the way here. Notes count samples and never name them.
    early_event_note : str
        The one of `notes` that explains the label ``early_event``, if there is such a label.
    study : str
        The public study that all the samples come from, such as "GSE12470"; empty for your own.
    units : str
        What the file held, as `read_expression` names it, such as "counts". `values` are logarithms anyway.
    """

    values: pd.DataFrame
    samples: pd.DataFrame
    symbols: pd.Series | None = None
    name: str = "cohort"
    description: str = ""
    notes: tuple[str, ...] = ()
    early_event_note: str = ""
    study: str = ""
    units: str = "log"

    def __post_init__(self) -> None:
        if not self.values.columns.equals(self.samples.index):
            raise InputError("The samples must be in the matrix's order. read_expression joins them by id.")

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        rows = "genes" if self.symbols is None else "probes"
        return f"<Expression {self.name!r}: {len(self.values):,} {rows} x {len(self):,} samples>"

    @property
    def genes(self) -> pd.Series:
        """The gene symbol of each row."""
        return self.values.index.to_series() if self.symbols is None else self.symbols

    @property
    def studies(self) -> list[str]:
        """The studies that the samples come from: those in their column ``study``, or else `study`."""
        if "study" in self.samples:
            return list(self.samples["study"].dropna().unique())
        return [self.study] if self.study else []

    def column(self, name: str) -> pd.Series:
        """Return a column of the sample sheet, suggesting the nearest if it is misspelt."""
        if name not in self.samples:
            raise unknown_name("sample column", name, self.samples.columns)
        return self.samples[name]

    def take(self, mask: ArrayLike) -> Self:
        """Keep the samples picked by a boolean mask or by positions."""
        is_mask = pd.api.types.infer_dtype(mask) == "boolean"
        samples = self.samples.loc[mask] if is_mask else self.samples.iloc[np.asarray(mask)]
        return replace(self, values=self.values[samples.index], samples=samples)

    def without(self, reasons: Mapping[str, ArrayLike]) -> Self:
        """Leave out the samples that are marked under each reason, and count them in `notes`."""
        kept, record = leave_out(len(self), reasons)
        notes = (f"Samples left out: {count} {reason}." for reason, count in record.to_numpy())
        return self if kept.all() else self.take(kept).noting(*notes)

    def noting(self, *notes: str) -> Self:
        """Add sentences to `notes`."""
        return replace(self, notes=(*self.notes, *notes))

    def where(self, **column_values: Level | Collection[Level]) -> Self:
        """Keep the samples with these values, as in ``where(site="US", stage=["early", "advanced"])``."""
        keep = np.ones(len(self), dtype=bool)
        for name, wanted in column_values.items():
            column = self.column(name)
            levels = list(wanted) if isinstance(wanted, list | tuple | set) else [wanted]
            for level in levels:
                if not column.isin([level]).any():
                    raise unknown_name(name, level, column.dropna().unique())
            keep &= column.isin(levels).to_numpy()
        return self.take(keep)

    def with_labels(self, labels: Mapping[str, str], columns: Collection[str | None]) -> Self:
        """Rename the classes in these columns, as in ``{"R": "resistant"}``, ignoring case and spaces."""
        samples = self.samples.copy()
        for name in samples.columns[samples.columns.isin(columns)]:
            column = samples[name].astype(object)
            samples[name] = column.map(class_labels(column.dropna().unique(), labels))
        return replace(self, samples=samples)

    def with_early_event(
        self, days: float = 365, *, time: str = "relapse_days", event: str = "relapse_event"
    ) -> Self:
        """Add the label ``early_event``: did the event come within so many days?

        It is "early" for an event up to and including that day, and "late" for anyone else followed
        that long. A patient censored sooner could be either, so has no label; `notes` counts them.
        `time` and `event` are columns of `samples`: follow-up in days, and 1 for an event or 0 for censoring.
        """
        followed, happened = self.column(time), self.column(event)
        if not (pd.api.types.is_numeric_dtype(followed) and happened.dropna().isin([0, 1]).all()):
            raise InputError(f"{time!r} must hold numbers, and {event!r} 1 for an event or 0 for censoring.")
        followed, happened = followed.astype(float), happened.astype(float)
        known = followed.notna() & happened.notna()
        early = known & (happened == 1) & (followed <= days)
        censored = known & (happened == 0) & (followed < days)
        label = early.map({True: "early", False: "late"}).where(known & ~censored)
        note = (
            f"An early event is one within {days:,.0f} days: of {len(self)} patients, {censored.sum()} were "
            f"censored before then and {(~known).sum()} have no follow-up, so they have no label."
        )
        notes = (*(line for line in self.notes if line != self.early_event_note), note)
        samples = self.samples.assign(early_event=label)
        return replace(self, samples=samples, notes=notes, early_event_note=note)
