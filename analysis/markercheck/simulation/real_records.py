"""Tests on samples of real patients: with markers made to add nothing, and with markers that are real."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
import yaml
from scipy.stats import zscore

from ..cohort import Cohort
from ..datasets.files import read_survset
from ..io.patients import read_cohort
from ..resources import ROOT
from ..survival.cox import fit_cox
from .runs import CLASSICAL, PAPER, PRIMARY, TESTS, Scenario, Simulation

RIVALS = {name: TESTS[name] for name in (CLASSICAL, PAPER, PRIMARY)}
_EVENTS, _FEWEST_PATIENTS, _LARGEST_SHARE = 60, 130, 0.75


@dataclass(frozen=True)
class Record:
    """A sample's first two clinical variables and its clinical risk, as columns, with a source of noise."""

    first: np.ndarray
    second: np.ndarray
    risk: np.ndarray
    rng: np.random.Generator

    def noise(self, columns: int = 1) -> np.ndarray:
        """Draw standard normal values that no patient's fate has touched."""
        return self.rng.normal(size=(len(self.risk), columns))

    def echo(self, pattern: np.ndarray, noise: float = 0.5) -> np.ndarray:
        """Standardise a pattern and blur it."""
        return zscore(pattern.astype(float)) + noise * self.noise(pattern.shape[1])

    @property
    def shapes(self) -> dict[str, np.ndarray]:
        """Patterns in the record that no straight line follows."""
        first, second = self.first, self.second
        return {
            "Logarithm": np.log1p(first),
            "U shape": (second - np.median(second)) ** 2,
            "Threshold": first > np.quantile(first, 0.7),
            "Two factors together": (first <= np.median(first)) & (second > np.median(second)),
        }


def _rare_mutations(record: Record) -> np.ndarray:
    carried = record.rng.random((len(record.risk), 10)) < 0.015 * np.exp(record.risk / 2)
    return np.unique(carried[:, carried.any(axis=0)], axis=1).astype(float)


def _single(shape: str) -> Callable[[Record], np.ndarray]:
    return lambda record: record.echo(record.shapes[shape])


ECHOES: dict[str, Callable[[Record], np.ndarray]] = {
    **{shape: _single(shape) for shape in ("Logarithm", "U shape", "Threshold", "Two factors together")},
    "Noise grows with risk": lambda record: record.risk + np.exp(0.7 * record.risk) * record.noise(),
    "Twenty skewed echoes": lambda record: np.exp(record.echo(np.hstack([*record.shapes.values()] * 5), 1)),
    "Ten rare mutations": _rare_mutations,
}


def listed(kind: str) -> pd.DataFrame:
    """Give the cohorts for ``"echoes"`` or for real ``"markers"``, a row for each."""
    rows = yaml.safe_load((ROOT / "data" / "real-records.yml").read_bytes())[kind]
    return pd.DataFrame.from_dict(rows, orient="index")


@cache
def installed_cohort(table: str, clinical: str, molecular: str = "") -> Cohort:
    """Read the complete cases of a SurvSet table. Variables are named as there, with commas between."""
    data = read_survset(table)
    coded = [name for name in data if name.startswith("fac_")]
    data[coded] = data[coded].astype(str).replace("missing", None)
    columns = {"clinical": clinical, "molecular": molecular, "categorical": "fac_*" * ("fac_" in clinical)}
    cohort = read_cohort(data.drop(columns="pid"), time="time", event="event", max_excluded=1, **columns)  # type: ignore[arg-type]
    names = {name: name[4:] for name in cohort.data}
    return cohort.with_data(cohort.data.rename(columns=names), {names[name] for name in cohort.clinical})


def _sample(source: tuple[str, ...], size: int, rng: np.random.Generator) -> Cohort:
    whole = installed_cohort(*source)
    cohort = whole.take(rng.permutation(len(whole))[:size])
    levels = cohort.data.select_dtypes("category").items()
    return replace(
        cohort, data=cohort.data.assign(**{k: v.cat.remove_unused_categories() for k, v in levels})
    )


def _with_echo(source: tuple[str, ...], size: int, echo: str, rng: np.random.Generator) -> Cohort:
    cohort = _sample(source, size, rng)
    first, second = cohort.data.iloc[:, :2].to_numpy().T[..., None]
    record = Record(first, second, zscore(fit_cox(cohort).risk).clip(-3, 3)[:, None], rng)
    markers = pd.DataFrame(ECHOES[echo](record), cohort.data.index).add_prefix("echo ")
    return cohort.with_data(cohort.data.join(markers), set(cohort.clinical))


def echo_scenarios() -> dict[str, Scenario]:
    """Give a scenario, ``cohort: echo``, for each cohort and each way of making a useless marker."""
    return {
        f"{row.Index}: {echo}": partial(_with_echo, (row.table, row.clinical), row.patients, echo)
        for row in listed("echoes").itertuples()
        for echo in ECHOES
    }


def sample_size(cohort: Cohort) -> int:
    """Take enough patients for 60 events and at least 130, but no more than three quarters of them."""
    wanted = max(_EVENTS * len(cohort) / cohort.n_events, _FEWEST_PATIENTS)
    return round(min(wanted, _LARGEST_SHARE * len(cohort)))


def marker_scenarios() -> dict[str, Scenario]:
    """Give a scenario for each real, skewed marker."""
    sources = {row.Index: (row.table, row.clinical, row.molecular) for row in listed("markers").itertuples()}
    return {
        name: partial(_sample, source, sample_size(installed_cohort(*source)))
        for name, source in sources.items()
    }


def pooled(simulation: Simulation, by: Callable[[str], str]) -> pd.DataFrame:
    """Give the rates after merging the scenarios to which `by` gives one name."""
    return Simulation(simulation.pvalues.rename(by, level="scenario")).rates()
