"""A fitted model that holds no patient, and so can be applied anywhere."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .baseline import Baseline, Intercepts
from .cohort import Cohort
from .display import Shown
from .errors import InputError, name_some
from .levels import level_key, split_at
from .model_file import NO_STRATUM, ModelFile, Summary
from .terms import Terms
from .times import time_factor
from .units import refuse_impossible, refuse_raw_counts
from .yaml_file import read_file, write_file

NAMES = {"time": "Cox model", "competing": "Cause-specific Cox model", "yes-no": "Logistic model"}
_ROUNDING = 1e-9
_SAME_TIME = 2e-3  # Five years may be counted as 1825 or 1826 days.
_MANY = 10  # If so many patients all lack a value, the column is at fault.


def linear_predictor(matrix: np.ndarray, centre: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Give risks relative to the centre, which also fills any gap; equal rows get exactly equal risks."""
    used = coefficients != 0
    shares = (np.ascontiguousarray(matrix.T[used]) - centre[used, None]) * coefficients[used, None]
    return np.nansum(shares, axis=0)  # A matrix product could round equal rows differently.


@dataclass(frozen=True, eq=False, repr=False)
class Model(Shown):
    """Terms, coefficients and baseline risk. `fit_model` and `load_model` make one.

    It holds just what its file does, and no id or row. Of the training cohort it shows the counts, each
    variable's distribution in outline, and the baseline hazard, whose times are those of the events.

    Attributes
    ----------
    file : ModelFile
        The keys of its file.
    """

    file: ModelFile

    def save(self, path: str | Path) -> None:
        """Write the model as YAML, for `load_model`."""
        write_file(path, self.file.as_typed(), "A prediction model. Open it with markercheck.load_model.")

    @property
    def kind(self) -> Literal["time", "competing", "yes-no"]:
        """The kind of outcome that it predicts."""
        return self.file.kind or self.file.implied_kind

    @property
    def outcome(self) -> str:
        """The outcome's name."""
        return self.file.outcome

    @property
    def time_unit(self) -> str:
        """The unit of its horizons."""
        return self.file.time_unit

    @property
    def horizons(self) -> list[float]:
        """The only times at which a typed model predicts. A fitted one takes any, and lists none."""
        return self.file.times if self.file.between_times == "unknown" else []

    @cached_property
    def follow_up(self) -> float | None:
        """The last time of its baseline, past which the model knows nothing."""
        return max(map(max, self.file.curves.values()), default=None)

    @property
    def clinical(self) -> tuple[str, ...]:
        """The variables that it needs, other than the markers."""
        names = self.file.variables | (self.file.competing.variables if self.file.competing else {})
        return tuple(name for name in names if name not in self.file.molecular)

    @property
    def molecular(self) -> tuple[str, ...]:
        """The markers that it needs."""
        return tuple(self.file.molecular)

    @property
    def stratified(self) -> bool:
        """Whether each stratum has its own baseline."""
        return self.file.strata is not None

    @property
    def training(self) -> Summary | None:
        """The training cohort in counts and quartiles; None for a model that was typed without them."""
        return self.file.training

    @cached_property
    def terms(self) -> Terms:
        """Turns a table into the model's columns."""
        return self.file.terms()

    @cached_property
    def coefficients(self) -> pd.Series:
        """Log hazard ratios, or log odds ratios, for one unit of each column."""
        values = [value for variable in self.file.variables.values() for value in variable.coefficients]
        return pd.Series(values, self.terms.layout.columns, float, "coefficient")

    @cached_property
    def centre(self) -> np.ndarray:
        """What is taken from each column first: in a fitted model, its mean in the training patients."""
        variables = self.file.variables.values()
        return np.array(
            [mean for each in variables for mean in each.centre or [0.0] * len(each.coefficients)]
        )

    @cached_property
    def baseline(self) -> Baseline | Intercepts | None:
        """The hazard or the odds of a patient whose `risk` is zero; None if the file gives none."""
        return self.file.baseline_risk()

    @cached_property
    def competing(self) -> Self | None:
        """The model of the competing event's hazard, if there is one."""
        if self.file.competing is None:
            return None
        return type(self)(self.file.model_copy(update=dict(self.file.competing, competing=None, kind="time")))

    @cached_property
    def splits(self) -> dict[str, tuple[str, float]]:
        """The variables that `read_cohort` made by `split`, each with the number it came from and the cut."""
        found = {}
        for name, variable in self.file.variables.items():
            cut = re.fullmatch(r"over (-?[\d.]+(?:e[+-]\d+)?),up to \1", ",".join(sorted(variable.levels)))
            if cut and name.endswith("_group"):
                found[name] = name.removesuffix("_group"), float(cut[1])
        return found | (self.competing.splits if self.competing else {})

    def with_groups(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add any of the `splits` that a table lacks."""
        for name, (source, cut) in self.splits.items():
            if name not in table and source in table:
                table = table.assign(**{name: split_at(self.terms.as_numbers(table[source]), cut)})
        return table

    def in_time_unit(self, unit: str) -> Self:
        """Convert its times between days, weeks, months and years. Any other unit changes nothing."""
        factor = time_factor(self.time_unit, unit)
        if factor is None or factor == 1 or not self.file.curves:
            return self
        return type(self)(self.file.with_times(factor, unit))

    def risk(self, data: pd.DataFrame | Cohort, *, trusted: Collection[str] | bool = ()) -> pd.Series:
        """Give each patient's linear predictor: in a fitted model, against the average training patient.

        A missing value takes the training patients' mean. A typed model knows none, and refuses it.
        Values that are plainly in other units, or a code such as 999, are refused unless their variable
        is listed in `trusted`; True stands for all.
        """
        table = self.with_groups(_as_table(data))
        values, names = self.terms.values_of(table), self.terms.names
        if self.training and trusted is not True:
            sound = [trusted] if isinstance(trusted, str) else list(trusted or ())
            numbers = pd.DataFrame(values.T, columns=names).drop(columns=sound, errors="ignore")
            refuse_raw_counts(self.training, numbers.filter(self.molecular))
            refuse_impossible(self.training, numbers, names[self.terms.layout.ranked])
        design = self.terms.encode(values)
        gaps = np.isnan(design.matrix)
        if len(table) >= _MANY and (blank := gaps.all(axis=0)).any():
            raise InputError(f"{name_some(design.variables[blank])} is missing for every patient.")
        if gaps.any() and not (self.training and self.training.variables):
            raise InputError(
                f"{name_some(design.variables[gaps.any(axis=0)])} is missing for some patients, and the "
                "model does not say what to put in its place. Leave them out, or fill it in."
            )
        risk = linear_predictor(design.matrix, self.centre, self.coefficients.to_numpy())
        return pd.Series(risk - self.file.centre, table.index, name="risk")

    def predict(
        self,
        data: pd.DataFrame | Cohort,
        horizon: float | None = None,
        *,
        strata: ArrayLike | None = None,
        trusted: Collection[str] | bool = (),
    ) -> pd.Series:
        """Give each patient's chance of the event by the horizon; for a yes/no outcome, give no horizon.

        With a competing event it is the chance of having the event first. A stratified model looks for the
        column that it was stratified by, unless it is given each patient's `strata`.
        `trusted` is as for `risk`.
        """
        if self.baseline is None:
            raise InputError(
                "The model has no baseline_survival or intercept, so it can rank patients by `risk` but "
                "gives no chances."
            )
        table = _as_table(data)
        if strata is None and self.stratified:
            strata = data.strata if isinstance(data, Cohort) else table.get(self.file.strata)
            if strata is None:
                raise InputError(f"The model needs each patient's stratum, in a column {self.file.strata!r}.")
        horizon, risk = self._checked(horizon, strata), self.risk(table, trusted=trusted)
        other = self.competing and (
            self.competing.baseline,
            self.competing.risk(table, trusted=trusted).to_numpy(),
        )
        chance = self.baseline.chance(risk.to_numpy(), horizon, strata, other)  # type: ignore[arg-type]
        return pd.Series(chance, risk.index, name="chance")

    def _checked(self, horizon: float | None, strata: ArrayLike | None) -> float | None:
        if not self.file.curves:
            if horizon is not None:
                raise InputError("A model of a yes/no outcome has no horizon. Leave it out.")
            return None
        if not isinstance(horizon, Real) or not horizon >= 0:
            raise InputError(f"Give the horizon to predict at, as one number of {self.time_unit}.")
        if self.horizons and not np.isclose(self.horizons, horizon, rtol=_SAME_TIME, atol=0).any():
            raise InputError(
                f"The model gives its baseline only at {', '.join(f'{t:g}' for t in self.horizons[:12])} "
                f"{self.time_unit}, so it cannot predict at {horizon:g}."
            )
        asked = float(horizon)
        horizon = min(self.horizons, key=lambda time: abs(time - asked), default=asked)
        present = {NO_STRATUM} if strata is None else set(map(level_key, set(np.ravel(strata))))
        for name, curve in self.file.curves.items():
            if level_key(name) in present and horizon > max(curve) * (1 + _ROUNDING):
                raise InputError(
                    f"The model covers follow-up to {max(curve):g} {self.time_unit}"
                    f"{name and f' in the stratum {name!r}'}, so it cannot predict at {horizon:g}. "
                    "Give an earlier horizon, in the same unit."
                )
        # An event counts if only rounding error puts it past the horizon.
        return float(horizon) * (1 + _ROUNDING * (self.file.between_times == "flat"))

    def _summary(self) -> str:
        fitted = f", fitted to {self.training.patients:,} patients" if self.training else ""
        count = len(self.clinical + self.molecular)
        return f"{NAMES[self.kind]} of {self.outcome}, with {count} variable{'s' * (count != 1)}{fitted}."

    def _table(self) -> pd.DataFrame:
        other = [self.competing.coefficients.rename("competing event")] if self.competing else []
        return pd.concat([self.coefficients, *other], axis=1)


def load_model(path: str | Path) -> Model:
    """Read a model that `Model.save` wrote, or that was typed from a paper. Nothing in the file is run."""
    return Model(read_file(path, ModelFile))


def _as_table(data: pd.DataFrame | Cohort) -> pd.DataFrame:
    if isinstance(data, Cohort):
        return data.data
    if isinstance(data, pd.DataFrame):
        return data
    if not hasattr(data, "to_pandas"):  # As the tables of polars and pyarrow have.
        raise InputError(f"Expected a DataFrame of patients, not a {type(data).__name__}.")
    return data.to_pandas()
