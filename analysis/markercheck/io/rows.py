"""From the rows of a table to one row for each patient, with an account of the others."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from ..errors import InputError, check_choice, name_some
from ..exclusions import leave_out
from ..levels import level_key
from . import barcodes, repeats
from .cells import as_text, name_rows
from .identifying import names_patients
from .joining import PATIENT_ID, ROW_NAMES, ROW_NUMBER, guess_id, looks_like_id, match_ids, sample_column
from .outcomes import OutcomeColumns
from .tables import Source, read_table
from .totals import totals_and_notes
from .variables import Blocks, check_limit
from .where import in_words, meets

Where = Mapping[str, object]

MAX_PATIENTS = 1_000_000


@dataclass(frozen=True)
class Patients:
    """A table indexed by id, or else by row number; its samples' ids, by patient; and who was left out."""

    table: pd.DataFrame
    samples: pd.Series
    exclusions: pd.DataFrame

    def without(self, reasons: Mapping[str, np.ndarray | pd.Series]) -> "Patients":
        """Leave out the marked patients, and count them."""
        kept, exclusions = leave_out(len(self.table), reasons, self.exclusions)
        if not kept.any():
            raise InputError(f"No patient is left. {'. '.join(exclusions['reason'])}. Check where.")
        return Patients(self.table[kept], self.samples, exclusions)


def read_records(
    source: Source, id: str | None, named: Collection[str], sheet: str | None, rename: Mapping[str, str]
) -> tuple[pd.DataFrame, str | None, list[str]]:
    """Return a table by row number, its column of ids, and its headings as they were.

    A `named` column has another role, so is no id. A DataFrame's own labels may be, and become a column.
    """

    def is_text(heading: str) -> bool:
        name = rename.get(heading, heading)
        return name == id or (looks_like_id(name) and name not in named)

    table = read_table(source, text=is_text, sheet=sheet, repeated_names=True)
    check_limit(len(table), MAX_PATIENTS, "patients")
    headings, table = [*table, str(table.index.name)], renamed(table, rename)
    index, table = table.index, table.set_axis(pd.RangeIndex(1, len(table) + 1, name=ROW_NUMBER))
    if id is None and not (index.name and looks_like_id(str(index.name))):
        # These headings may be anything, so they are ids only if they tell the rows apart.
        vague = table.loc[:, table.columns.str.fullmatch(f"sample|{ROW_NAMES}", case=False)]
        unfit = vague.columns[vague.nunique() < len(table)]
        id = guess_id(table.columns.drop([*named, *unfit], errors="ignore"))
    labelled = index.nlevels == 1 and (index.name is not None or is_string_dtype(index.dtype))
    if labelled and id not in table and id in (None, index.name):
        id = str(index.name or "id")
        labels = pd.Series(index.map(as_text, na_action="ignore"), table.index, name=id)
        table = table.drop(columns=id, errors="ignore").join(labels)
    check_choice("column", id or ROW_NUMBER, [*table, ROW_NUMBER])
    return table, None if id == ROW_NUMBER else id, headings


def renamed(table: pd.DataFrame, rename: Mapping[str, str]) -> pd.DataFrame:
    """Give columns their new names. A column that had such a name gives way."""
    if not rename:
        return table
    taken = {new for old, new in rename.items() if old in table} - set(rename)
    table = table.loc[:, ~table.columns.isin(taken)]
    return table.rename(columns=rename).rename_axis(index=lambda name: rename.get(name, name))


def select_patients(
    table: pd.DataFrame,
    id: str | None,
    given_id: str | None,
    outcome: OutcomeColumns,
    blocks: Blocks,
    where: Where,
    sample_sheet: Source | None,
    *,
    strict: bool,
) -> Patients:
    """Keep one row for each patient whom `where` asks for. `id` was found, unless the user gave it."""
    sheet = pd.DataFrame() if sample_sheet is None else read_table(sample_sheet, text=True)
    for name in where:
        check_choice("column for where called", name, [*table, *sheet, "time"])
    totals = totals_and_notes(table, id, blocks.names)
    kept, exclusions = leave_out(len(table), {"A row of totals or notes": totals})
    table = table[kept]
    owners, barcode = _owners(table, id, given_id, blocks)
    keys = pd.Series(pd.factorize(owners.astype(str).str.casefold())[0], table.index)

    outside = _outside(table, keys, where, blocks.outcome, owners.name, strict)
    inside = ~pd.DataFrame(outside, table.index).any(axis=1)
    tissue = pd.Series(False, table.index)
    if barcode:
        tissue[inside] = ~barcodes.usual_samples(table[barcode][inside])
    chosen = inside & ~tissue
    # A patient's chosen row comes first, so that `where` counts patients and not their rows.
    further = keys[~tissue].sort_index(key=lambda rows: ~chosen[rows], kind="stable").duplicated()

    # The labels by which a molecular file may know each row.
    samples = table.get(sample_column(table) or barcode or id, pd.Series(None, table.index, object))
    samples = samples[chosen].set_axis(owners[chosen])
    if further.any():
        table = _joined(table[chosen], keys[chosen], owners, blocks.names).reindex(table.index)
    reasons = {
        "A sample of normal tissue, or not of the usual tumour": tissue,
        "A further row of the same patient": further.reindex(table.index, fill_value=False),
    }
    patients = Patients(table.set_axis(pd.Index(owners)), samples, exclusions).without(reasons | outside)

    others = {name: condition for name, condition in where.items() if name not in table}
    if "time" in others and "time" not in sheet:
        condition = others.pop("time")
        inside = meets(outcome.read_times(patients.table), condition, strict=False).fillna(True)
        patients = patients.without({in_words("time", condition, private=False): ~inside})
    return patients if sample_sheet is None else _linked(patients, sheet, others)


def _outside(
    table: pd.DataFrame, keys: pd.Series, where: Where, outcome: list[str], id: object, strict: bool
) -> dict[str, pd.Series]:
    """Mark, by reason, the rows that the conditions on this table's columns do not ask for."""
    outside = {}
    for name in [name for name in where if name in table]:
        answer = meets(table[name], where[name], strict=strict)
        # A blank defers to the patient's other rows. One in the outcome is counted as a missing outcome.
        answer = answer.fillna(answer.groupby(keys).transform("max")).fillna(name in outcome)
        private = names_patients(table[name], where[name], keys, is_id=name == id)
        outside[in_words(name, where[name], private=private)] = ~answer.astype(bool)
    return outside


def _linked(patients: Patients, sheet: pd.DataFrame, where: Where) -> Patients:
    """Give the patients their samples in a sample sheet, of those that `where` asks for."""
    sample = sample_column(sheet)
    patient = guess_id([name for name in sheet if name != sample])
    if not (sample and patient) or sheet.drop_duplicates([sample, patient])[sample].duplicated().any():
        raise InputError(
            "A sample_sheet needs the columns SAMPLE_ID and PATIENT_ID, with one patient a sample."
        )
    for name, condition in where.items():
        names_patients(sheet[name], condition, sheet.index.to_series(), is_id=name in (sample, patient))
        sheet = sheet[meets(sheet[name], condition, strict=True).fillna(False)]
    ids = patients.table.index
    patients = replace(patients, samples=sheet[sample].set_axis(match_ids(sheet[patient], ids.to_series())))
    unlinked = ~ids.isin(patients.samples.index)
    return patients.without({f"No sample selected by {name_some(where)}": unlinked}) if where else patients


def _owners(
    table: pd.DataFrame, id: str | None, given_id: str | None, blocks: Blocks
) -> tuple[pd.Series, str | None]:
    """Name each row's patient, and the column of barcodes if there is one.

    The ids say whose a row is if they repeat or are surely people's, and otherwise the data do.
    """
    owners = table[id] if id else table.index.to_series()
    if owners.hasnans:
        raise InputError(
            f"{id!r} is blank in {name_rows(table.index[owners.isna()])}. Give every patient an id."
        )
    if given_id == ROW_NUMBER:
        return owners, None
    if barcode := _barcode_column(table, id, blocks.names):
        patients = pd.Series(barcodes.patient_of(table[barcode]), table.index, name=barcode)
        return owners if id and owners.nunique() <= patients.nunique() else patients, barcode
    settled = given_id or guess_id([id or ""], [PATIENT_ID]) or not owners.is_unique
    if sample_column([id or ""]) or not settled:
        found = repeats.find_ids(table, blocks, has_id=bool(id))
        if found is not None and found.nunique() < owners.nunique():
            nameless = f"{ROW_NUMBER} " + table.index.to_series().astype(str)
            return found.astype(object).map(as_text, na_action="ignore").fillna(nameless), None
    if not settled:
        owners = owners.groupby(repeats.find_copies(table, blocks)).transform("first")
    return owners, None


def _barcode_column(table: pd.DataFrame, id: str | None, used: list[str]) -> str | None:
    """Find the barcodes, under whatever heading. Of a tumour's and its matched normal's, take the first."""
    texts = [name for name, kind in table.dtypes.items() if kind.kind in "OU" and name not in used]
    some = table[texts].dropna(axis=1).iloc[:: len(table) // 50 + 1]
    found = [name for name in some if barcodes.are_barcodes(some[name]).mean() > 0.5]
    return max(found, key=lambda name: (any(barcodes.tissue_of(table[name])), name == id), default=None)


def _joined(table: pd.DataFrame, keys: pd.Series, owners: pd.Series, used: list[str]) -> pd.DataFrame:
    """Fill each row's blanks from its patient's other rows, and refuse rows that disagree."""
    joined = table.groupby(keys).transform("first")
    differs = (table[used].notna() & (table[used] != joined[used])).astype(bool)
    for name in differs.columns[differs.any()]:  # III and iii are one level
        own, shared = (frame[name].astype(object).map(level_key) for frame in (table, joined))
        differs[name] &= own != shared
    if (rows := differs.any(axis=1)).any():
        first = keys == keys[rows].iloc[0]
        names = table.columns.drop(used)
        telling = [name for name in names[:200] if table[name][first].nunique() > 1 and name != owners.name]
        advice = (
            f"Choose one row for each patient with where, by a column such as {name_some(telling, 3)}"
            if telling
            else "Give each patient one value in the file, or leave such patients out by setting where to "
            f"{{{owners.name}: ['!= {owners[first.idxmax()]}']}}"
        )
        raise InputError(
            f"{owners.name!r} repeats {name_some(owners[rows.index[rows]])}, in rows that disagree on "
            f"{name_some(differs.columns[differs.any()])} (first in {name_rows(table.index[first])}). "
            f"{advice}, or do without those columns. If they are different "
            f"people, name their column of ids as id, or set id to {ROW_NUMBER!r}."
        )
    return joined.where(joined.notna())
