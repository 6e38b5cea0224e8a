"""Sample sheets, which are joined to a matrix by id and never by position."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice, name_some
from .cells import DASHES
from .expression import Expression
from .joining import match_ids
from .tables import Source, read_table
from .variables import as_levels


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sample sheet as `typed` values, and as `keys`: the columns that may hold ids, as folded text."""

    typed: pd.DataFrame
    keys: pd.DataFrame

    @classmethod
    def read(cls, source: Source, id: str | None = None) -> Self:
        """Read a sheet. cBioPortal's file of samples brings in the file of patients that lies beside it."""
        typed, text = _flat(source, text=False), _flat(source, text=True)
        if not isinstance(source, bytes | pd.DataFrame) and Path(source).name == "data_clinical_sample.txt":
            patients = Path(source).expanduser().with_name("data_clinical_patient.txt")
            if patients.is_file() and "PATIENT_ID" in text:
                extra, _ = cls.read(patients, "PATIENT_ID")._rows_for(pd.Index(text["PATIENT_ID"].fillna("")))
                typed = typed.join(extra.drop(columns=typed.columns, errors="ignore").set_axis(typed.index))
        if id is not None:
            check_choice("sample column", id, text.columns)
        keys = text if id is None else text[[id]]
        return cls(with_one_spelling(typed), keys.astype(object).map(str.casefold, na_action="ignore"))

    def share_of(self, ids: pd.Index) -> float:
        """Return the overlap of these ids with the best column's, as a share of the longer list."""
        return self._hits(ids).max() / max(len(ids), len(self.keys))

    def join(self, expression: Expression) -> Expression:
        """Add the sheet's columns to the samples, and leave out the samples that it does not list."""
        rows, listed = self._rows_for(expression.samples.index)
        samples = expression.samples.drop(columns=rows.columns, errors="ignore").join(rows)
        joined = replace(expression, samples=samples).without({"not in the sample sheet": ~listed})
        if unmeasured := len(self.keys) - len(joined):
            return joined.noting(f"Samples left out: {unmeasured} with no expression data.")
        return joined

    def _hits(self, ids: pd.Index) -> pd.Series:
        return self.keys.apply(lambda column: match_ids(ids, column).nunique())

    def _rows_for(self, ids: pd.Index) -> tuple[pd.DataFrame, np.ndarray]:
        """Return the sheet's row for each id, blank where it has none, and whether it has one."""
        keys = self._key_for(ids)
        if (repeated := keys.duplicated() & keys.notna()).any():
            raise InputError(
                f"The sample sheet repeats {name_some(keys[repeated].unique())} in {keys.name!r}. "
                "Keep one row for each sample."
            )
        rows = match_ids(ids, keys)
        return self.typed.drop(columns=keys.name).reindex(rows).set_axis(ids), rows.notna()

    def _key_for(self, ids: pd.Index) -> pd.Series:
        """Choose the column of ids: the first, unless it holds only row numbers or fits too few."""
        hits = self._hits(ids)
        enough = max(1, min(ids.nunique(), len(self.keys)) / 2)
        first = hits.index[0]
        best = [first] if hits[first] >= enough and first != "column 1" else hits.index[hits == hits.max()]
        if hits[best[0]] < enough:
            raise InputError(
                f"Only {hits[best[0]]} of the matrix's {len(ids)} samples are in the sample sheet. "
                f"The matrix has {name_some(ids[:3])} and the sheet {name_some(self.typed[best[0]][:3])}. "
                "Make the ids agree."
            )
        if not all(self.keys[name].equals(self.keys[best[0]]) for name in best):
            raise InputError(f"The sample ids could be in {name_some(best)}. Name the right column as id.")
        return self.keys[best[0]]


def _flat(source: Source, *, text: bool) -> pd.DataFrame:
    table = read_table(source, text=text)
    if table.index.name or table.index.dtype.kind != "i":
        table = read_table(table.reset_index(drop=table.index.name in table), text=text)
    # A row of dashes is empty as numbers but not as text, and both readings must keep the same rows.
    return table[(table.notna() & ~table.isin(DASHES)).any(axis=1)].reset_index(drop=True)


def with_one_spelling(samples: pd.DataFrame) -> pd.DataFrame:
    """Make one label of those that differ only in case or spaces."""
    samples = samples.copy()
    for name in samples.select_dtypes(object).dropna(axis=1, how="all"):
        samples[name] = as_levels(samples[name]).astype(object)
    return samples


def check_ids(ids: pd.Index) -> None:
    """Refuse sample ids that are blank or repeated."""
    if ids.hasnans:
        raise InputError("A sample in the matrix has no id. Give it one, or remove it.")
    if (repeated := ids.str.casefold().duplicated()).any():
        raise InputError(
            f"The matrix repeats the sample {name_some(ids[repeated])}. Keep or rename one copy."
        )
