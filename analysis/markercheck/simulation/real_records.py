"""Real patients to draw samples from, for simulations whose records do not follow straight lines."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
import yaml
from pydantic import TypeAdapter

from ..cohort import Cohort
from ..datasets.files import read_survset
from ..errors import check_choice
from ..io.patients import read_cohort
from ..resources import ROOT

_EVENTS, _FEWEST_PATIENTS, _LARGEST_SHARE = 60, 130, 0.75


@dataclass(frozen=True)
class RealRecord:
    """An entry of data/real-records.yml. It names its patients, and so is cheap to send to a worker."""

    table: str
    clinical: str
    molecular: str = ""
    patients: int | None = None
    design: bool = False
    response: tuple[str, ...] = ()
    cause: tuple[str, ...] = ()

    @property
    def cohort(self) -> Cohort:
        """All the complete cases."""
        return _read(self)

    @property
    def sample_size(self) -> int:
        """`patients`, or else enough for 60 events and at least 130, up to three quarters of the cohort."""
        wanted = max(_EVENTS * len(self.cohort) / self.cohort.n_events, _FEWEST_PATIENTS)
        return self.patients or round(min(wanted, _LARGEST_SHARE * len(self.cohort)))

    def sample(self, rng: np.random.Generator) -> Cohort:
        """Draw patients without replacement, and drop the levels that none of them has."""
        cohort = self.cohort.take(rng.permutation(len(self.cohort))[: self.sample_size])
        present = {
            name: values.cat.remove_unused_categories()
            for name, values in cohort.data.items()
            if isinstance(coded := values.array, pd.Categorical)
            and not np.bincount(coded.codes, minlength=len(coded.categories)).all()
        }
        return replace(cohort, data=cohort.data.assign(**present)) if present else cohort


def real_records(kind: str) -> dict[str, RealRecord]:
    """List installed cohorts of real patients, to try tests on.

    `kind` is "echoes", for clinical records to add made-up markers to, or "markers", for records with real,
    skewed ones; "other echoes" and "other markers" have yes/no outcomes or competing events.
    Each has the whole ``cohort``, ``sample(rng)`` to draw ``sample_size`` of its patients as a
    scenario of `simulate_tests`, and ``design``, which is true if it helped to design the primary test.
    """
    listed = yaml.safe_load((ROOT / "data" / "real-records.yml").read_bytes())
    check_choice("kind", kind, listed)
    return {name: TypeAdapter(RealRecord).validate_python(entry) for name, entry in listed[kind].items()}


@cache
def _read(record: RealRecord) -> Cohort:
    data = read_survset(record.table)
    coded = [name for name in data if name.startswith("fac_")]
    data[coded] = data[coded].astype(str).replace("missing", None)
    cohort = read_cohort(
        data.assign(pid=range(len(data))),
        id="pid",
        time="time",
        event="event",
        clinical=record.clinical,
        molecular=record.molecular,
        categorical="fac_*" if "fac_" in record.clinical else "",
        max_excluded=1,
    )
    if record.response or record.cause:
        name, value = record.response or record.cause
        column = data[name].iloc[cohort.data.index.astype(int)]
        marked = (column.astype(str).str.removesuffix(".0") == value).to_numpy()
        if record.response:
            cohort = replace(cohort, time=np.ones(len(cohort)), event=marked, yes_no=True)
            cohort = cohort.take(column.notna().to_numpy())
        else:
            cohort = replace(cohort, event=marked, competing=cohort.event & ~marked)
    names = {name: name[4:] for name in cohort.data}  # Without SurvSet's num_ and fac_.
    return cohort.with_data(cohort.data.rename(columns=names), {names[name] for name in cohort.clinical})
