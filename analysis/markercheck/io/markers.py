"""Find the patients' molecular measurements in a second file."""

import fnmatch
import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from ..errors import InputError, name_some
from .barcodes import are_barcodes, one_sample_each, patient_of, tissue_of
from .cells import as_text
from .joining import ROW_NUMBER, looks_like_id, match_ids
from .matrix import as_floats
from .measurements import (
    LARGEST_H_SCORE,
    is_counter,
    is_ensembl,
    per_million,
    restore_names,
    without_versions,
)
from .rows import Patients
from .tables import Source, read_table

# A total says how deeply a sample was sequenced only if it is over many genes. No laboratory panel has 1,000.
FEWEST_GENES, WIDEST_PANEL = 50, 1000


def read_markers(
    source: Source, patients: Patients, named: Collection[str], max_excluded: float
) -> tuple[pd.DataFrame, list[str]]:
    """Return a row of markers for each patient in the file, whichever way round it is, and any notes."""
    ids = patients.table.index
    if ids.name == ROW_NUMBER:
        raise InputError("Two files are joined by id, never by position. Name the column of ids as id.")
    if isinstance(source, pd.DataFrame) and (source.index.name or is_string_dtype(source.index.dtype)):
        source = source.reset_index(allow_duplicates=True)
    table = read_table(source, text=[0, str(ids.name)], repeated_names=True)
    id_columns = [at for at, name in enumerate(table) if at == 0 or name == ids.name or looks_like_id(name)]
    sides = [*(pd.Index(table.iloc[:, at].map(as_text)) for at in id_columns), table.columns]
    ways = [(labels, owners) for labels in sides for owners in _matchings(labels, ids, patients.samples)]
    labels, owners = max(ways, key=lambda way: way[1].nunique())
    # Those whom the user left out are in the molecular file, yet match nobody.
    room = one_sample_each(labels).sum() - 2 - patients.exclusions["patients"].sum()
    if owners.nunique() < max(1, (1 - max_excluded) * min(len(ids), room)):
        raise InputError(
            f"Only {owners.nunique()} of {len(ids)} patients are in the molecular file. Their ids look "
            f"like {name_some(ids[:2])}; that file has {name_some(sides[0][:2])} down its "
            f"first column and {name_some(table.columns[-2:])} across. Make the ids agree, give a "
            "sample_sheet that links samples to patients, or raise max_excluded."
        )
    matched = owners.notna()
    if labels is table.columns:
        markers = _transposed(table, matched)
    else:
        markers = table.loc[matched, ~table.columns.isin([labels.name, ids.name])]
    markers = markers.set_axis(owners[matched].rename(ids.name))
    if markers.index.has_duplicates:
        copies = markers.reset_index(allow_duplicates=True).duplicated().to_numpy()
        markers, labels = markers[~copies], labels[matched][~copies]
    if markers.index.has_duplicates:
        raise InputError(
            "The molecular file has more than one sample for a patient, and they differ: "
            f"{name_some(labels[markers.index.duplicated(keep=False)])}. Keep one for each patient, or give "
            "a sample_sheet and choose by one of its columns with where."
        )
    return _as_genes(markers, named)


def _matchings(labels: pd.Index, patients: pd.Index, samples: pd.Series) -> list[pd.Index]:
    """Tell whose each label is: as a patient's id, as a linked sample's, and as a barcode."""
    # X1, X2, X3 is what R calls columns that have no names, and to match those would be to join by position.
    unnamed = "X1 X2 X3" in " ".join(map(str, labels))
    ways = [
        match_ids(labels if unnamed else restore_names(labels, ids.dropna().map(as_text)), ids)
        for ids in (patients.to_series(), samples)
    ]
    if are_barcodes(labels).any():
        known = samples.dropna() if are_barcodes(samples).any() else patients.to_series()
        # Barcodes of any length match by patient and, if ours say which, by tissue.
        tissues = tissue_of(labels) if any(tissue_of(known)) else ""
        keys = pd.Series(patient_of(known).astype(str) + tissue_of(known), known.index)
        ways.append(match_ids(patient_of(labels).astype(str) + tissues, keys))
    return [owners.where(one_sample_each(labels.where(owners.notna()))) for owners in ways]


def _as_genes(markers: pd.DataFrame, named: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """Mend what sequencing leaves in a table, and say what was done. Any other table stays as it is.

    `named` are the user's names and patterns. A marker that they spell with its version keeps it.
    """
    notes = []
    if (counters := is_counter(markers.columns) & ~markers.columns.isin(named)).any():
        notes.append(f"Not markers, but counts of other reads: {name_some(markers.columns[counters])}.")
        markers = markers.loc[:, ~counters]
    spelt = [gene for name in named if "." in name for gene in fnmatch.filter(markers.columns, name)]
    plain = without_versions(markers.columns)
    plain = plain.where(~(plain.duplicated(keep=False) | markers.columns.isin(spelt)), markers.columns)
    if not plain.equals(markers.columns):
        notes.append("Ensembl ids are given without their versions.")
        markers = markers.set_axis(plain, axis=1)

    ensembl = is_ensembl(markers.columns)
    numeric = np.array([kind.kind in "fiu" for kind in markers.dtypes], bool)
    genes = numeric & ensembl if ensembl.mean() > 0.5 else numeric
    # The first few samples settle it for most tables, which saves a copy of the whole.
    if not (_are_counts(markers.head().loc[:, genes]) and _are_counts(markers.loc[:, genes])):
        return markers, notes
    if not (counters.any() or ensembl.mean() > 0.5 or genes.sum() >= WIDEST_PANEL):
        doubt = "The markers are whole numbers, and were used as they are. If they are raw counts of reads, "
        return markers, [*notes, doubt + "divide them by each sample's total first."]
    notes.append(
        "The markers were read as raw counts, and turned into counts per million of each sample's total over "
        f"the file's {genes.sum():,} genes."
    )
    # No logarithm is taken: that is for `terms`, as with any other marker.
    return pd.concat([per_million(markers.loc[:, genes].T).T, markers.loc[:, ~genes]], axis=1), notes


def _are_counts(table: pd.DataFrame) -> bool:
    values = table.to_numpy(float, na_value=np.nan)
    if table.shape[1] < FEWEST_GENES or ((values < 0) | (values > np.floor(values)) | np.isinf(values)).any():
        return False
    # Genotypes and staining scores are whole too, but lower.
    return bool(np.median((values > LARGEST_H_SCORE).sum(axis=1)) >= 3)


def _transposed(matrix: pd.DataFrame, samples: np.ndarray) -> pd.DataFrame:
    """Turn markers by samples round. A row with no name takes its next label, and namesakes are numbered."""
    names = matrix.iloc[:, 0].str.split().str.join(" ")
    if samples[0] or names.isna().all():
        raise InputError("The molecular file has patients across, so its first column must name the markers.")
    if not samples[1] and re.search(r"id$|gene|entrez", heading := matrix.columns[1], re.IGNORECASE):
        names = names.fillna(matrix.iloc[:, 1].dropna().map(lambda label: f"{heading} {as_text(label)}"))
    names = names.fillna("unnamed marker")
    numbered = names + " (" + (names.groupby(names).cumcount() + 1).astype(str) + ")"
    values = matrix.loc[:, samples].set_axis(pd.Index(names.mask(names.duplicated(keep=False), numbered)))
    return as_floats(values).T.rename_axis(columns=None)
