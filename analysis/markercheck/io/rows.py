"""From the rows of a table to one row for each patient, with an account of the others."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError, name_some
from ..exclusions import leave_out
from ..levels import level_key
from . import barcodes, repeats
from .cells import as_text, name_rows
from .identifying import names_patients
from .joining import ROW_NUMBER, Ids, guess_id, match_ids, sample_column
from .missing_codes import without_codes
from .outcomes import OutcomeColumns
from .plan import Blocks, Plan
from .tables import Source, read_table
from .totals import totals_and_notes
from .where import in_words, meets, sort_conditions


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


def select_patients(
    table: pd.DataFrame,
    ids: Ids,
    outcome: OutcomeColumns,
    blocks: Blocks,
    sample_sheet: Source | None,
    plan: Plan,
) -> Patients:
    """Keep one row for each patient who is asked for, and link them to their samples."""
    sheet = pd.DataFrame() if sample_sheet is None else read_table(sample_sheet, text=True)
    of_rows, of_samples, of_time = sort_conditions(plan.where, table.columns, sheet.columns, ["time"])
    table = table.loc[:, ~table.columns.duplicated()]
    table = without_codes(table, plan.codes, [*blocks.names, *of_rows], outcome.times)
    patients = _one_row_each(table, ids, blocks, of_rows, strict=plan.for_fitting)
    for name, condition in of_time.items():
        inside = meets(outcome.read_times(patients.table), condition, strict=False).fillna(True)
        patients = patients.without({in_words(name, condition, private=False): ~inside})
    return patients if sample_sheet is None else _linked(patients, sheet, of_samples)


def _linked(patients: Patients, sheet: pd.DataFrame, where: Mapping[str, object]) -> Patients:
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


def _one_row_each(
    table: pd.DataFrame, ids: Ids, blocks: Blocks, where: Mapping[str, object], *, strict: bool
) -> Patients:
    """Find whose each row is, keep those asked for, and join the rows of one patient."""
    used = blocks.names
    kept, exclusions = leave_out(len(table), {"A row of totals or notes": totals_and_notes(table, ids, used)})
    table, given = table[kept], None if ids.column is None else ids.column[kept]
    if given is not None and given.hasnans:
        raise InputError(
            f"{given.name!r} is blank in {name_rows(table.index[given.isna()])}. Give every patient an id."
        )
    barcode = None if ids.given == ROW_NUMBER else _barcode_column(table, given, used)
    owners = _owners(table, given, barcode, ids, blocks)
    keys = pd.Series(pd.factorize(owners.astype(str).str.casefold())[0], table.index)

    outside = _outside(table, keys, where, blocks.outcome, owners.name, strict=strict)
    inside = ~pd.DataFrame(outside, table.index).any(axis=1)
    tissue = pd.Series(False, table.index)
    if barcode is not None:
        tissue[inside] = ~barcodes.usual_samples(barcode[inside])
    chosen = inside & ~tissue
    # A patient's chosen row comes first, so that `where` counts patients and not their rows.
    further = keys[~tissue].sort_index(key=lambda rows: ~chosen[rows], kind="stable").duplicated()

    samples = _samples(table, given, barcode)[chosen].set_axis(owners[chosen])
    if further.any():
        table = _joined(table[chosen], keys[chosen], owners, used).reindex(table.index)
    reasons = {
        "A sample of normal tissue, or not of the usual tumour": tissue,
        "A further row of the same patient": further.reindex(table.index, fill_value=False),
    }
    return Patients(table.set_axis(pd.Index(owners)), samples, exclusions).without(reasons | outside)


def _outside(
    table: pd.DataFrame,
    keys: pd.Series,
    where: Mapping[str, object],
    outcome: list[str],
    id: object,
    *,
    strict: bool,
) -> dict[str, pd.Series]:
    """Mark, by reason, the rows that `where` does not ask for."""
    outside = {}
    for name, condition in where.items():
        column = table[name]
        answer = meets(column, condition, strict=strict)
        # A blank defers to the patient's other rows. One in the outcome is counted as a missing outcome.
        answer = answer.fillna(answer.groupby(keys).transform("max")).fillna(name in outcome)
        private = names_patients(column, condition, keys, is_id=name == id)
        outside[in_words(name, condition, private=private)] = ~answer.astype(bool)
    return outside


def _barcode_column(table: pd.DataFrame, given: pd.Series | None, used: list[str]) -> pd.Series | None:
    """Find the barcodes, under whatever heading. Of a tumour's and its matched normal's, take the first."""
    texts = [table[name] for name, kind in table.dtypes.items() if kind.kind in "OU" and name not in used]
    found = [
        column
        for column in (*([] if given is None else [given]), *texts)
        if not column.hasnans and barcodes.are_barcodes(column.iloc[:: len(column) // 50 + 1]).mean() > 0.5
    ]
    of_samples = [column for column in found if any(barcodes.tissue_of(column))]
    return next(iter(of_samples or found), None)


def _owners(
    table: pd.DataFrame, given: pd.Series | None, barcode: pd.Series | None, ids: Ids, blocks: Blocks
) -> pd.Series:
    """Name each row's patient: by the ids if they repeat or settle it, and otherwise from the data."""
    owners = table.index.to_series() if given is None else given
    if barcode is not None:
        patients = pd.Series(barcodes.patient_of(barcode), table.index, name=barcode.name)
        if given is None or given.nunique() > patients.nunique():
            return patients
    elif not ids.settled and (owners.is_unique or sample_column([str(owners.name)])):
        found = repeats.find_ids(table, blocks, has_id=given is not None)
        if found is not None and found.nunique() < owners.nunique():
            nameless = f"{ROW_NUMBER} " + table.index.to_series().astype(str)
            return found.astype(object).map(as_text, na_action="ignore").fillna(nameless)
        if ids.given is None and owners.is_unique:
            return owners.groupby(repeats.find_copies(table, blocks)).transform("first")
    return owners


def _samples(table: pd.DataFrame, given: pd.Series | None, barcode: pd.Series | None) -> pd.Series:
    """Give the labels by which a molecular file may know each row."""
    choices = (table.get(sample_column(table)), barcode, given, pd.Series(None, table.index, object))
    return next(column for column in choices if column is not None)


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
