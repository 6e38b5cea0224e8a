"""Guards against a patient who is in both cohorts, under one id or under two."""

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from .cohort import Cohort
from .errors import InputError, name_some
from .standardising import is_usable, z_scores

FEWEST_GENES, MOST_GENES, FEWEST_SAMPLES, MOST_SAMPLES, MOST_PATIENTS = 30, 5_000, 4, 5_000, 4_000
# Set so that unrelated tumours of the catalogue's cohorts seldom pass all three.
LEAST_CORRELATION, LEAST_DAMPED, LEAST_DISTINCTNESS = 0.6, 0.4, 6.0


def refuse_shared_ids(kind: str, first: pd.Index, second: pd.Index) -> None:
    """Refuse two cohorts that have an id in common. `kind` is what the message calls the ids."""
    if len(shared := first.astype(str).intersection(second.astype(str))):
        raise InputError(
            f"{len(shared)} {kind} are in both cohorts ({name_some(shared, 3)}), so the test would not "
            "be independent. Remove them from one cohort, or give different patients different ids."
        )


def alike_pairs(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame | None:
    """Do the work of `find_duplicates` on two tables of genes x samples that have the same rows."""
    genes = first[is_usable(first.to_numpy(float))].std(axis=1).nlargest(MOST_GENES).index
    sizes = first.shape[1], second.shape[1]
    if len(genes) < FEWEST_GENES or min(sizes) < FEWEST_SAMPLES or max(sizes) > MOST_SAMPLES:
        return None
    scores = [z_scores(table.loc[genes].to_numpy(float)) for table in (first, second)]
    profiles = z_scores(np.hstack(scores).T)
    correlations = profiles @ profiles.T / (len(genes) - 1)

    # Ridge whitening, with the mean eigenvalue as the ridge, evens out the strong shared patterns.
    ridge = np.eye(len(profiles)) * len(profiles) / min(profiles.shape)
    damped = np.linalg.solve(correlations + ridge, correlations)
    lengths, n = np.sqrt(np.diag(damped).clip(1e-12)), sizes[0]
    damped = (damped / lengths / lengths[:, None])[:n, n:]
    likeness = np.arctanh(damped.clip(-0.999, 0.999))
    likeness -= np.median(likeness)
    likeness /= max(1.4826 * np.median(np.abs(likeness)), 1e-12)

    alike = (correlations[:n, n:] >= LEAST_CORRELATION) & (damped >= LEAST_DAMPED)
    old, new = np.nonzero(alike & (likeness >= LEAST_DISTINCTNESS))
    columns = {
        "pilot": first.columns[old],
        "independent": second.columns[new],
        "correlation": correlations[old, n + new],
        "distinctness": likeness[old, new],
    }
    return pd.DataFrame(columns).sort_values("distinctness", ascending=False, ignore_index=True)


def without_lookalikes(training: Cohort, independent: Cohort) -> Cohort:
    """Leave out independent patients whose measurements suggest that they are training patients too.

    Exact copies are found from three continuous variables up. Near copies are found from 30 markers up,
    among at most 4,000 patients. No outcome is used.
    """
    old, new = training.data.select_dtypes("number").align(
        independent.data.select_dtypes("number"), "inner", axis=1
    )
    alike = np.zeros(len(new), dtype=bool)
    if (old.nunique() > len(old) / 2).sum() >= 3:
        alike |= hash_pandas_object(new, index=False).isin(hash_pandas_object(old, index=False)).to_numpy()
    if len(old) + len(new) <= MOST_PATIENTS:
        markers = old.columns.intersection(list(training.molecular))
        pairs = alike_pairs(old[markers].T, new[markers].reset_index(drop=True).T)
        alike[[] if pairs is None else pairs["independent"].to_numpy(int)] = True
    if alike.mean() > 0.5:
        raise InputError("Most of the independent patients have the measurements of a training patient.")
    return independent.without({"Very like a training patient": alike})
