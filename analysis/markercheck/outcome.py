"""What happened to the patients, and all that depends on the kind of outcome."""

from functools import cached_property
from numbers import Real
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .baseline import Baseline, Intercepts
from .censoring import Censoring
from .errors import InputError
from .estimates import Z_95
from .times import tie_close_times


class Outcome:
    """Each patient's time to an event, or to censoring. It is checked when made, and cannot be changed.

    Parameters
    ----------
    time, event : array-like of shape (patients,)
        Follow-up, and whether it ended in the event. Times that differ only by rounding error are tied.
    strata : array-like of shape (patients,), optional
        Each stratum has its own baseline hazard, and patients are compared only within one.
    """

    kind: ClassVar[Literal["time", "competing", "yes-no"]] = "time"
    competing: np.ndarray | None = None

    def __init__(self, time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None) -> None:
        self.time = tie_close_times(_numbers(time, np.size(time)))
        if (self.time < 0).any():
            raise InputError("Times must not be negative.")
        status = self.per_patient(event)
        if ((status != 0) & (status != 1)).any():
            raise InputError("Events must be 1 or True where the event was seen, and 0 or False elsewhere.")
        self.event, self.strata = status == 1, None if strata is None else np.array(strata)
        if self.strata is not None and (self.strata.shape != self.time.shape or pd.isna(self.strata).any()):
            raise InputError("Every patient needs one stratum.")
        for values in (self.time, self.event, self.strata):
            if values is not None:
                values.setflags(write=False)

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"<Outcome: {len(self)} patients, {self.event.sum()} events>"

    def per_patient(self, values: ArrayLike) -> np.ndarray:
        """Check that there is one number for each patient, such as a prediction."""
        return _numbers(values, len(self))

    def take(self, rows: np.ndarray) -> "Outcome":
        """Keep the patients at these positions, or where this mask is true."""
        strata, competing = (None if each is None else each[rows] for each in (self.strata, self.competing))
        return new_outcome(self.time[rows], self.event[rows], strata, competing, self.kind == "yes-no")

    @cached_property
    def by_stratum(self) -> dict[object, np.ndarray]:
        """The positions of each stratum's patients, in order of time."""
        order = np.argsort(self.time, kind="stable")
        if self.strata is None:
            return {None: order}
        labels = pd.Series(self.strata[order])
        return {name: order[rows] for name, rows in labels.groupby(labels).indices.items()}

    def folds(self, count: int, seed: int, stream: tuple[int, ...]) -> np.ndarray:
        """Deal the patients at random into folds of nearly equal size."""
        return np.random.default_rng([seed, *stream]).permutation(len(self)) % count

    def _steps(self, rows: np.ndarray, risk: np.ndarray, ties: str) -> np.ndarray:
        """Give the log of the step that each of a stratum's events adds to the baseline hazard."""
        time, event, risk = self.time[rows], self.event[rows], risk[rows]
        at_risk = np.logaddexp.accumulate(risk[::-1])[::-1][time.searchsorted(time[event])]
        if ties == "efron":  # Tied events leave the risk set a fraction at a time.
            shares = pd.Series(np.exp(risk[event] - at_risk)).groupby(time[event])
            at_risk += np.log1p(-shares.cumcount() * shares.transform("mean")).to_numpy()
        return -at_risk

    def baseline(self, risk: np.ndarray, ties: str = "breslow") -> Baseline:
        """Estimate the baseline hazard that goes with these log hazard ratios."""
        curves = {}
        for name, rows in self.by_stratum.items():
            times = self.time[rows][self.event[rows]]
            last = np.diff(times, append=np.inf) > 0
            curves[name] = pd.Series(
                np.logaddexp.accumulate(self._steps(rows, risk, ties))[last], times[last]
            )
        return Baseline(curves)

    def residuals(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give Breslow's martingale residuals, and the variances that the model expects of them.

        Each has two rows. In the first, every moment counts alike. In the second, which stresses early
        events, a moment counts as the squared share of all events that are yet to come.
        """
        event_times = np.sort(self.time[self.event])
        early = (1 - event_times.searchsorted(self.time) / len(event_times)) ** 2
        weights = np.array([np.ones(len(self)), early, early**2])
        expected = np.empty_like(weights)
        for rows in self.by_stratum.values():
            events = rows[self.event[rows]]
            steps = np.log(weights[:, events]) + self._steps(rows, risk, "breslow")
            so_far = np.logaddexp.accumulate(np.hstack([np.full((3, 1), -np.inf), steps]), axis=1)
            expected[:, rows] = np.exp(
                so_far[:, self.time[events].searchsorted(self.time[rows], "right")] + risk[rows]
            )
        return (self.event * weights - expected)[:2], expected[[0, 2]]

    def check_horizon(self, horizon: float | None) -> float:
        """Give the time at which to judge. Refuse one with no event up to it or nobody followed so long."""
        if not self.event.any():
            raise InputError("No patient had the event.")
        if not isinstance(horizon, Real):
            raise InputError(f"Give the horizon, the time by which the event counts, not {horizon!r}.")
        first, last = self.time[self.event].min(), self.time.max()
        censored_at_end = not self.ended[self.time == last].all()
        if not (first <= float(horizon) < last or (horizon == last and censored_at_end)):
            raise InputError(
                f"The horizon must lie between the first event ({first:g}) and the end of follow-up "
                f"({last:g}), not at {horizon:g}. Give it in the same unit as the times."
            )
        return float(horizon)

    @cached_property
    def _counts(self) -> tuple[np.ndarray, ...]:
        times, place, leaving = np.unique(self.time, return_inverse=True, return_counts=True)
        events, ended = (np.bincount(place[mask], minlength=len(times)) for mask in (self.event, self.ended))
        return times, place, leaving[::-1].cumsum()[::-1], events, ended

    def risk_sets(self) -> tuple[np.ndarray, ...]:
        """Give the distinct times, each patient's place among them, those at risk and the events."""
        return self._counts[:4]

    def incidence(self) -> pd.DataFrame:
        """Estimate the chance of the event by each time, as `cumulative_incidence` does, pooling strata."""
        from statsmodels.duration.survfunc import CumIncidenceRight

        times, _, at_risk, events = self.risk_sets()
        chance = error = np.zeros(len(times))
        with np.errstate(divide="ignore", invalid="ignore"):  # Once nobody is left, there is no variance.
            if self.event.any():
                curves = CumIncidenceRight(self.time, 2 * self.ended - self.event)
                chance, error = curves.cinc[0].round(12), curves.cinc_se[0]
        spared = np.where((chance > 0) & (chance < 1), 1 - chance, np.nan)
        power = np.exp(Z_95 * error / (spared * np.log(spared)))
        limits = {"lower": 1 - spared**power, "upper": 1 - spared ** (1 / power)}
        columns = {"at_risk": at_risk, "events": events, "incidence": chance, **limits}
        return pd.DataFrame(columns, pd.Index(times, name="time"))

    def median_follow_up(self) -> float:
        """Give the median by reverse Kaplan-Meier; NaN if that curve never falls to a half."""
        censored = Outcome(self.time, ~self.ended).incidence()["incidence"]
        return float(censored.index[censored >= 0.5 - 1e-9].min())

    def is_known_at(self, horizon: float) -> bool:
        """Tell whether anyone was followed to the horizon, or else the last patients all had an event."""
        last = self.time.max()
        return bool(last >= horizon or self.ended[self.time == last].all())

    def censoring(self, horizon: float) -> Censoring:
        """Estimate the chance of being followed until each patient's state at the horizon is known."""
        times, place, at_risk, _, ended = self._counts
        # Where follow-up stops at the horizon itself, those censored there have lasted.
        past = min(int(times.searchsorted(horizon, "right")), len(times) - 1)
        return Censoring(np.minimum(place, past), ~self.ended & (place < past), (at_risk - ended)[:past])

    def weights(self, horizon: float | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Weigh the cases (event by the horizon) and the controls (followed past it, or a competing event).

        Each counts for one over the chance of being followed that long; a patient censored earlier
        counts for nothing. The cases' mean weight is exactly the `incidence` at the horizon.
        """
        horizon = self.check_horizon(horizon)
        weights, case = self.censoring(horizon).weights, self.event & (self.time <= horizon)
        return weights * case, weights * ~case

    @property
    def ended(self) -> np.ndarray:
        """Mark the patients who were not censored."""
        return self.event if self.competing is None else self.event | self.competing


class CompetingOutcome(Outcome):
    """A time to an event that another can forestall. Hazards and residuals are cause-specific.

    Parameters
    ----------
    time, event, strata
        As for `Outcome`.
    competing : array-like of shape (patients,)
        Whether follow-up ended in the competing event.
    """

    kind = "competing"

    def __init__(
        self, time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None, *, competing: ArrayLike
    ) -> None:
        super().__init__(time, event, strata)
        self.competing = Outcome(time, competing).event
        if (self.event & self.competing).any():
            raise InputError("A patient cannot have both the event and the competing event.")


class YesNoOutcome(Outcome):
    """Whether each patient had the event. All share one time, so the c-index is the AUC.

    Parameters
    ----------
    event, strata
        As for `Outcome`.
    """

    kind = "yes-no"

    def __init__(self, event: ArrayLike, strata: ArrayLike | None = None) -> None:
        super().__init__(np.ones(np.size(event)), event, strata)

    def folds(self, count: int, seed: int, stream: tuple[int, ...]) -> np.ndarray:
        """Deal the patients at random into folds that share out the events evenly."""
        drawn = super().folds(len(self), seed, stream)
        return np.lexsort((drawn, self.event)).argsort() % count

    def baseline(self, risk: np.ndarray, ties: str = "breslow") -> Intercepts:  # type: ignore[override]
        """Estimate the intercepts that go with these log odds ratios."""
        return Intercepts.fit(self.event, risk, self.by_stratum)

    def residuals(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give outcomes less chances, and their variances. No event is early, so the two rows are equal."""
        chance = np.tile(self.baseline(risk).chance(risk, None, self.strata), (2, 1))
        return self.event - chance, chance * (1 - chance)

    def check_horizon(self, horizon: float | None = None) -> float:
        """Give the one time that all patients share. Refuse any other, or an outcome that never varies."""
        if horizon not in (None, 1):
            raise InputError("A yes/no outcome has no time, so it takes no horizon. Leave `horizon` out.")
        if self.event.all():
            raise InputError("Every patient had the event.")
        return super().check_horizon(1)


def new_outcome(
    time: ArrayLike, event: ArrayLike, strata: ArrayLike | None, competing: ArrayLike | None, yes_no: bool
) -> Outcome:
    """Make the kind of outcome that a cohort's fields describe."""
    if yes_no and competing is not None:
        raise InputError("A yes/no outcome has no competing event.")
    if competing is not None:
        return CompetingOutcome(time, event, strata, competing=competing)
    return YesNoOutcome(event, strata) if yes_no else Outcome(time, event, strata)


def _numbers(values: ArrayLike, count: int) -> np.ndarray:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Times, events and predictions must be numbers: {error}.") from error
    if not count or array.shape != (count,):
        raise InputError("Times, events and predictions need one value for each patient.")
    if not np.isfinite(array).all():
        raise InputError("Times, events and predictions must not be missing.")
    return array
