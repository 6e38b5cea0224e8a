"""Simulated patients, for studies in which the truth must be known.

The variables are those of Table 1 in Verleyen et al. (2015). Their frequencies and effects are round
figures chosen to be plausible for ovarian cancer; none is an estimate from that paper's data.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError, check_choice, check_count

CLINICAL = ("age", "age_group", "histology", "stage", "regimen")
OUTCOMES = {"pfs": "progression-free survival", "os": "overall survival"}

# Each level's share of patients and its log hazard ratio.
_LEVELS = {
    "histology": {
        "papillary serous": (0.50, 0.0),
        "clear cell": (0.08, 0.4),
        "endometrioid": (0.18, -0.3),
        "mixed histology": (0.12, 0.0),
        "mucinous": (0.06, 0.3),
        "adenocarcinoma": (0.06, 0.2),
    },
    "stage": {"I": (0.14, 0.0), "II": (0.12, 0.5), "III": (0.54, 1.2), "IV": (0.20, 1.6)},
    "regimen": {"platinum": (0.55, 0.0), "platinum + taxane": (0.45, -0.25)},
}
_DTYPES = {"age_group": pd.CategoricalDtype(["up to 50", "over 50"])} | {
    name: pd.CategoricalDtype(list(levels)) for name, levels in _LEVELS.items()
}
_LOG_HAZARD_PER_YEAR = 0.015
_MEAN_DAYS_TO_PROGRESSION, _MEAN_DAYS_TO_DEATH = 1400, 1700
_FOLLOW_UP_DAYS = (365, 3650)


def simulate_cohort(
    n_patients: int = 339,
    n_markers: int = 20,
    *,
    outcome: str = "pfs",
    signal: float = 0.0,
    n_informative: int = 2,
    opposed: bool = False,
    correlation: float = 0.3,
    clinical_link: float = 0.0,
    marker_shape: str = "normal",
    censoring: float | None = None,
    clinical: Sequence[str] = CLINICAL,
    rng: int | np.random.SeedSequence | np.random.Generator | None = 0,
) -> Cohort:
    """Simulate an ovarian cohort with proportional hazards: 11 clinical columns and a panel of markers.

    Parameters
    ----------
    n_patients, n_markers : int
    outcome : {"pfs", "os"}
        One seed gives the same patients for both; progression-free survival ends at death at the latest.
    signal : float
        The log hazard ratio per standard deviation of each informative marker. At zero, the markers
        add nothing to the clinical block.
    n_informative : int
        How many markers, counted from the first, carry the signal.
    opposed : bool
        Whether every second one of them protects instead, with a log hazard ratio of ``-signal``.
    correlation : float
        Between any two markers, apart from their link to clinical risk; from 0 to below 1.
    clinical_link : float
        The correlation of each marker with the true clinical risk.
    marker_shape : {"normal", "skewed", "binary"}
        Log-normal if skewed, and positive in 30% of patients if binary. The two correlations hold
        before this change of shape.
    censoring : float, optional
        The share of patients censored. By default, follow-up lasts from one to ten years.
    clinical : sequence of str
        Which of age, age_group, histology, stage and regimen exist. Only these affect survival.
    rng : int, SeedSequence or Generator

    Returns
    -------
    Cohort
        Levels that nobody has are dropped, and the clinical block is never singular.
    """
    check_choice("outcome", outcome, OUTCOMES)
    check_choice("marker_shape", marker_shape, ("normal", "skewed", "binary"))
    check_count("n_patients", n_patients, 20, 1_000_000)
    check_count("n_markers", n_markers, 0, 200_000_000 // n_patients)
    check_count("n_informative", n_informative, 0, n_markers if signal else 1_000_000)
    for name in clinical:
        check_choice("clinical variable", name, CLINICAL)
    if not (
        0 <= correlation < 1 and abs(clinical_link) < 1 and 0 <= (censoring or 0) <= 0.95 and abs(signal) < 10
    ):
        raise InputError(
            "correlation must be from 0 to below 1, censoring from 0 to 0.95, clinical_link between -1 and 1 "
            "and signal between -10 and 10."
        )
    generator = np.random.default_rng(rng)
    while True:  # a small cohort can come out singular by chance
        record, risk = _clinical_record(n_patients, clinical, generator)
        markers = _markers(risk, n_markers, correlation, clinical_link, marker_shape, generator)
        if signal:
            informative = markers[:, :n_informative]
            effects = np.resize([signal, -signal] if opposed else [signal], n_informative)
            risk = risk + informative / informative.std(axis=0) @ effects
        outcomes = _survival(risk, censoring, outcome, generator)
        # Without a set share censored, the check is the same for both outcomes, and so are the patients.
        days, seen = outcomes["os" if censoring is None else outcome]
        if seen.any() and _full_rank(record, days >= days[seen].min()):
            break
    names = [f"marker_{number:02d}" for number in range(1, n_markers + 1)]
    data = pd.DataFrame(record | dict(zip(names, markers.T, strict=True)), pd.RangeIndex(1, n_patients + 1))
    truth = (
        f"The first {n_informative} markers have a log hazard ratio of {signal:g} per standard deviation."
        + " Every second one has the opposite sign." * opposed
        if signal and n_informative
        else "The markers add nothing to the clinical record."
    )
    return Cohort(
        data,
        *outcomes[outcome],
        clinical=tuple(record),
        molecular=tuple(names),
        name="simulated cohort",
        description=f"Simulated patients, not real ones. {truth}",
        outcome=OUTCOMES[outcome],
        time_unit="days",
    )


def simulate_table(
    n_patients: int = 339,
    n_markers: int = 20,
    *,
    signal: float = 0.0,
    n_informative: int = 2,
    opposed: bool = False,
    correlation: float = 0.3,
    clinical_link: float = 0.0,
    marker_shape: str = "normal",
    clinical: Sequence[str] = CLINICAL,
    rng: int = 0,
) -> pd.DataFrame:
    """Simulate a patient table with both outcomes, as a file for `read_cohort` would hold it.

    The columns are ``patient_id``, the variables, ``pfs_days``, ``pfs_event``, ``os_days`` and
    ``os_event``. The parameters are those of `simulate_cohort`.
    """
    settings = dict(locals())
    cohorts = {key: simulate_cohort(**settings, outcome=key) for key in OUTCOMES}
    table = cohorts["pfs"].data.reset_index(drop=True).copy()
    table.insert(0, "patient_id", [f"simulated-{number:03d}" for number in range(1, n_patients + 1)])
    for key, cohort in cohorts.items():
        table[f"{key}_days"], table[f"{key}_event"] = cohort.time.astype(int), cohort.event.astype(int)
    return table


def _clinical_record(
    n: int, variables: Sequence[str], generator: np.random.Generator
) -> tuple[dict[str, Any], np.ndarray]:
    age = generator.normal(60, 11, n).clip(20, 90).round(1)
    record = {"age": age} if "age" in variables else {}
    risk = _LOG_HAZARD_PER_YEAR * age * ("age" in variables)
    codes = {"age_group": (age > 50).astype(int)}
    for name, levels in _LEVELS.items():
        shares, effects = np.array(list(levels.values())).T
        codes[name] = shares.cumsum()[:-1].searchsorted(generator.random(n))
        risk += effects[codes[name]] * (name in variables)
    for name, dtype in _DTYPES.items():
        n_levels = np.count_nonzero(np.bincount(codes[name]))
        if name in variables and n_levels > 1:
            values = pd.Categorical.from_codes(codes[name], dtype=dtype, validate=False)
            record[name] = values if n_levels == len(dtype.categories) else values.remove_unused_categories()
    return record, risk - risk.mean()


def _markers(
    risk: np.ndarray,
    n_markers: int,
    correlation: float,
    link: float,
    shape: str,
    generator: np.random.Generator,
) -> np.ndarray:
    noise = generator.standard_normal((n_markers + 1, len(risk)))
    values = np.sqrt(correlation) * noise[0] + np.sqrt(1 - correlation) * noise[1:]
    if link and risk.any():
        values = link * risk / risk.std() + np.sqrt(1 - link**2) * values
    if shape == "binary":
        return (values >= np.sort(values)[:, [int(0.7 * len(risk))]]).T.astype(float)
    return np.exp(values.T) if shape == "skewed" else values.T


def _survival(
    risk: np.ndarray, censoring: float | None, outcome: str, generator: np.random.Generator
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    waits = generator.standard_exponential((2, len(risk))) * np.exp(risk.mean() - risk)
    death = _MEAN_DAYS_TO_DEATH * waits[0]
    times = {"pfs": np.minimum(_MEAN_DAYS_TO_PROGRESSION * waits[1], death), "os": death}
    follow_up = generator.uniform(*_FOLLOW_UP_DAYS, len(risk))
    if censoring is not None:
        # Stretch everyone's follow-up alike, to just past the last event that is to be seen.
        n_events = round(len(risk) * (1 - censoring))
        follow_up *= np.sort(times[outcome] / follow_up)[n_events - 1] * (1 + 1e-9)
    return {key: (np.ceil(np.minimum(days, follow_up)), days <= follow_up) for key, days in times.items()}


def _full_rank(record: dict[str, Any], at_risk: np.ndarray) -> bool:
    """Tell whether the clinical columns are independent among the patients who inform a fit."""
    columns = [np.ones((1, len(at_risk)))] + [
        values[None] if name == "age" else values.codes == np.arange(1, len(values.categories))[:, None]
        for name, values in record.items()
    ]
    design = np.vstack(columns)[:, at_risk]
    return bool(np.linalg.eigvalsh(design @ design.T)[0] > 1e-6)
