"""Find the patients' molecular measurements in a second file."""

import numpy as np
import pandas as pd

from ..errors import InputError, name_some
from .cells import as_text
from .joining import ROW_NUMBER, guess_id, looks_like_id, match_ids, sample_column
from .matrix import as_floats
from .tables import Source, read_table

# A TCGA barcode is the patient's id and then a code, which is 01 or 03 for a primary cancer.
_PRIMARY_BARCODE = r"(?i)^(tcga-\w\w-\w{4})-0[13]"


def read_markers(
    source: Source, patients: pd.DataFrame, sample_sheet: Source | None, max_excluded: float
) -> pd.DataFrame:
    """Return a row of markers for each of the `patients` who has one, whichever way round the file is."""
    id = patients.index.name
    if id == ROW_NUMBER:
        raise InputError("Two files are joined by id, never by position. Name the column of ids as id.")
    if isinstance(source, pd.DataFrame) and (source.index.name or source.index.dtype == object):
        source = source.reset_index(allow_duplicates=True)
    table = read_table(source, text=[0, str(id)], repeated_names=True)
    id_columns = [at for at, name in enumerate(table) if at == 0 or name == id or looks_like_id(name)]
    sides = [*(pd.Index(table.iloc[:, at].map(as_text)) for at in id_columns), table.columns]
    samples = _samples_of(patients) if sample_sheet is None else _read_sample_sheet(sample_sheet)
    ways = [(labels, owners) for labels in sides for owners in _owners(labels, patients.index, samples)]
    labels, owners = max(ways, key=lambda way: way[1].nunique())
    if owners.nunique() < max(1, (1 - max_excluded) * min(len(patients), len(labels) - 2)):
        raise InputError(
            f"Only {owners.nunique()} of {len(patients)} patients are in the molecular file. Their ids look "
            f"like {name_some(patients.index[:2])}; that file has {name_some(sides[0][:2])} down its "
            f"first column and {name_some(table.columns[-2:])} across. Make the ids agree, give a "
            "sample_sheet that links samples to patients, or raise max_excluded."
        )
    matched = owners.notna()
    if (several := owners.duplicated(keep=False) & matched).any():
        raise InputError(
            f"The molecular file has more than one sample for a patient: {name_some(labels[several])}. "
            "Keep one sample for each patient."
        )
    if labels is table.columns:
        markers = _transposed(table, matched)
    else:
        markers = table.loc[matched, ~table.columns.isin([labels.name, id])]
    return markers.set_axis(owners[matched].rename(id))


def _owners(labels: pd.Index, patients: pd.Index, samples: pd.Series) -> list[pd.Index]:
    """Tell whose each label is, if it is a patient's id, if it is a sample's, and if it is a barcode."""
    barcodes = labels.astype(object).str.extract(_PRIMARY_BARCODE, expand=False)
    return [match_ids(ids, patients.to_series()) for ids in (labels, match_ids(labels, samples), barcodes)]


def _samples_of(patients: pd.DataFrame) -> pd.Series:
    """Return the sample ids in the patients' own table, if it has any."""
    return patients.loc[:, ~patients.columns.duplicated()].get(sample_column(patients), pd.Series())


def _read_sample_sheet(source: Source) -> pd.Series:
    """Return the sample ids, indexed by patient."""
    sheet = read_table(source, text=True)
    sample = sample_column(sheet)
    patient = guess_id([name for name in sheet if name != sample])
    if not (sample and patient) or sheet.drop_duplicates([sample, patient])[sample].duplicated().any():
        raise InputError(
            "A sample_sheet needs the columns SAMPLE_ID and PATIENT_ID, with one patient a sample."
        )
    return sheet.set_index(patient)[sample]


def _transposed(matrix: pd.DataFrame, samples: np.ndarray) -> pd.DataFrame:
    """Turn markers by samples round. Rows with no name go, and namesakes are numbered."""
    matrix = matrix[matrix.iloc[:, 0].notna()]
    if samples[0] or matrix.empty:
        raise InputError("The molecular file has patients across, so its first column must name the markers.")
    names = matrix.iloc[:, 0].str.split().str.join(" ")
    numbered = names + " (" + (names.groupby(names).cumcount() + 1).astype(str) + ")"
    values = matrix.loc[:, samples].set_axis(pd.Index(names.mask(names.duplicated(keep=False), numbered)))
    return as_floats(values).T.rename_axis(columns=None)
