"""The public cohorts that can be loaded by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd
import yaml

from ..cohort import Cohort
from ..errors import InputError, check_choice, name_some
from ..io.expression import Expression
from ..resources import ROOT
from . import expression_cohorts, survival_cohorts
from .files import locate


@dataclass(frozen=True)
class Entry:
    """What data/cohorts.yml says of a cohort. One with no `files` is installed.

    `outcomes` has the words for each, the default first. An expression cohort has none.
    """

    kind: str
    title: str
    summary: str
    files: Sequence[str]
    credit: str
    description: str
    outcomes: Mapping[str, str] = field(default_factory=dict)
    time_unit: str = Cohort.time_unit


_STAND_IN = "It stands in for the Leuven patients of Gevaert et al., whose data are not included."
_LISTED = yaml.safe_load((ROOT / "data" / "cohorts.yml").read_text(encoding="utf-8"))
ENTRIES = {name: Entry(**about) for name, about in _LISTED.items()}


def load_cohort(name: str, *, outcome: str | None = None) -> Cohort | Expression:
    """Load a public cohort, downloading its files the first time.

    `name` is one of those in `catalogue`. `outcome` is "os" or "pfs", for overall or progression-free
    survival; by default overall survival, where it was recorded. The cohort's ``description`` says what it is
    and what to beware of. A file that is neither here nor downloadable raises `MissingDataError`.
    """
    check_choice("cohort", name, ENTRIES)
    entry = ENTRIES[name]
    if outcome not in (None, *entry.outcomes):
        choice = f", or choose from {name_some(entry.outcomes)}" * bool(entry.outcomes)
        raise InputError(f"The cohort {name!r} has no outcome {outcome!r}. Leave outcome out{choice}.")
    if entry.kind == "expression":
        about = f"{entry.description} {_STAND_IN}"
        return replace(
            expression_cohorts.LOADERS[name](), name=entry.title, study=entry.title, description=about
        )
    outcome, load = outcome or next(iter(entry.outcomes)), survival_cohorts.LOADERS[name]
    cohort = load(outcome) if len(entry.outcomes) > 1 else load()
    return replace(
        cohort,
        name=entry.title,
        description=f"{entry.description} {cohort.description}".strip(),
        outcome=entry.outcomes[outcome],
        time_unit=entry.time_unit,
    )


def catalogue() -> pd.DataFrame:
    """List the public cohorts by name: their kind, content and credit, and where their files are."""
    rows = {
        name: (entry.kind, entry.summary, _whereabouts(entry.files), entry.credit)
        for name, entry in ENTRIES.items()
    }
    table = pd.DataFrame(rows.values(), index=list(rows), columns=["kind", "summary", "files", "credit"])
    return table.rename_axis("name")


def _whereabouts(files: Sequence[str]) -> str:
    if not files:
        return "installed"
    try:
        return "on this computer" if all(map(locate, files)) else "to download"
    except InputError:
        return "damaged"
