"""How many patients does the primary test need to detect a given added value?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from ..display import Shown
from ..errors import InputError, check_count
from ..parallel import Seed, as_seed
from ..shuffle.primary import primary_test
from ..survival.cox import fit_cox
from .cohorts import simulate_cohort
from .runs import Settings, simulate_tests

_POPULATION = 50_000
_STRONGEST = 2.0  # As a log hazard ratio per standard deviation.


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Shown):
    """The sizes of study that some added values need.

    Attributes
    ----------
    curves : DataFrame
        The power (`rate`) with its 95% interval, by gain and number of patients.
    needed : DataFrame
        By gain: the markers' `hazard_ratio` per standard deviation, the `clinical_c` that they add to,
        the `event_share`, and the `patients` who give the wanted power, with the `fewest` and `most` that
        the simulation's error allows. Zero means no more than the smallest size tried, and infinity
        more than the largest.
    power : float
        The wanted power.
    """

    curves: pd.DataFrame
    needed: pd.DataFrame
    power: float

    def _summary(self) -> str:
        return f"Patients for {self.power:.0%} power, in simulated cohorts."

    def _table(self) -> pd.DataFrame:
        return self.needed


def plan_study(
    gains: Sequence[float],
    sizes: Sequence[int] = (100, 200, 400, 800, 1600),
    *,
    design: Settings | None = None,
    power: float = 0.8,
    n_cohorts: int = 1000,
    n_shuffles: int = 99,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> Plan:
    """Find by simulation how many patients the primary test needs.

    Parameters
    ----------
    gains : sequence of float
        What the markers would add to the c-index if their true effects were known, such as 0.02.
    sizes : sequence of int
        Numbers of patients to try. The answer is interpolated between them, and never extrapolated.
    design : dict, optional
        Options of `simulate_cohort` other than `n_patients`, `signal` and `rng`.
    power : float
    n_cohorts, n_shuffles, rng, n_jobs, scheduler
        As for `simulate_tests`.
    """
    gains, sizes, seed = sorted(set(gains)), sorted(set(sizes)), as_seed(rng)
    settings: dict[str, Any] = dict(design or {})
    if not (gains and len(sizes) > 1 and 0.05 < power < 1):
        raise InputError("Give at least one gain, at least two sizes, and a power between 0.05 and 1.")
    # Markers without an effect do not change the true gain, so the large cohort goes without them.
    informative = settings.get("n_informative", 2)
    check_count("n_informative", informative, 1, settings.get("n_markers", 20))
    measure = cache(partial(_measure, settings | {"n_markers": informative}, seed))
    strongest = _STRONGEST / np.sqrt(informative)
    needed = pd.DataFrame([_effect(gain, measure, strongest) for gain in gains], gains)
    scenarios = {
        f"{gain} in {size}": settings | {"n_patients": size, "signal": np.log(needed["hazard_ratio"][gain])}
        for gain in gains
        for size in sizes
    }
    simulate = partial(simulate_tests, n_cohorts=n_cohorts, rng=seed, n_jobs=n_jobs, scheduler=scheduler)
    curves = simulate(scenarios, {"Primary test": primary_test}, n_shuffles=n_shuffles).rates()
    curves.index = pd.MultiIndex.from_product([gains, sizes], names=["gain", "patients"])
    for name, column in {"patients": "rate", "fewest": "upper", "most": "lower"}.items():
        needed[name] = [size_for_power(curves.loc[gain, column], power) for gain in gains]
    return Plan(curves, needed.rename_axis("gain"), power)


def size_for_power(curve: pd.Series, power: float) -> float:
    """Find where a power curve, indexed by size, last rises through `power`.

    The probit of power is nearly linear in the root of the size, so that is the scale of interpolation.
    """
    short = np.flatnonzero(~(curve >= power))
    if len(short) == 0 or short[-1] == len(curve) - 1:
        return np.inf if len(short) else 0.0
    around = curve.iloc[short[-1] : short[-1] + 2]
    probits = special.ndtri(around.fillna(0).clip(0.001, 0.999))
    return float(np.ceil(np.interp(special.ndtri(power), probits, np.sqrt(around.index)) ** 2))


def _measure(design: dict[str, Any], seed: int, signal: float) -> tuple[float, float, float]:
    """Give the gain, clinical c-index and share of events in a cohort too large to overfit."""
    cohort = simulate_cohort(_POPULATION, **design, signal=signal, rng=seed).snapshot()
    clinical = fit_cox(cohort.select("clinical")).concordance
    return fit_cox(cohort).concordance - clinical, clinical, cohort.event.mean()


def _effect(gain: float, measure: Callable[[float], tuple], strongest: float) -> dict[str, float]:
    """Find the hazard ratio that gives this gain."""
    least, most = max(measure(0.0)[0], 0.001), measure(strongest)[0]
    if not least < gain < most:
        raise InputError(
            f"Each gain in c-index must lie between {least:.3f} and {most:.3f}, unlike {gain:g}."
        )
    signal = optimize.brentq(lambda signal: measure(signal)[0] - gain, 0, strongest, rtol=0.002)
    _, clinical, share = measure(signal)
    # Rounding keeps the search's last digits from reaching the simulated cohorts.
    return {"hazard_ratio": round(np.exp(signal), 3), "clinical_c": clinical, "event_share": share}
