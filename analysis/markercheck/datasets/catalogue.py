"""The public cohorts that can be loaded by name."""

import pandas as pd

from ..cohort import Cohort
from ..errors import InputError, check_choice
from ..io.expression import Expression
from . import expression_cohorts, survival_cohorts
from .files import locate

ENTRIES = {entry.name: entry for entry in (*survival_cohorts.ENTRIES, *expression_cohorts.ENTRIES)}


def load_cohort(name: str, *, outcome: str | None = None) -> Cohort | Expression:
    """Load a public cohort, downloading its files the first time.

    Parameters
    ----------
    name : str
        One of the names in `catalogue`.
    outcome : {"os", "pfs"}, optional
        Overall or progression-free survival; by default overall survival, where it was recorded.

    Returns
    -------
    Cohort or Expression
        Its ``description`` says what it is and what to beware of.

    Raises
    ------
    MissingDataError
        If a file is neither on this computer nor downloadable.
    """
    check_choice("cohort", name, ENTRIES)
    load = ENTRIES[name].load
    if outcome is None:
        return load()
    if ENTRIES[name].kind != "survival":
        raise InputError(f"The cohort {name!r} has no choice of outcome. Leave outcome out.")
    return load(outcome=outcome)


def catalogue() -> pd.DataFrame:
    """List the public cohorts by name: their kind, content and credit, and where their files are."""
    rows = {
        name: (entry.kind, entry.summary, _whereabouts(entry.files), entry.credit)
        for name, entry in ENTRIES.items()
    }
    table = pd.DataFrame(rows.values(), index=list(rows), columns=["kind", "summary", "files", "credit"])
    return table.rename_axis("name")


def _whereabouts(files: tuple[str, ...]) -> str:
    if not files:
        return "installed"
    try:
        return "on this computer" if all(map(locate, files)) else "to download"
    except InputError:
        return "damaged"
