"""What both added-value reports say of a cohort: its outcome, its patients and its variables' terms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...cohort import Cohort
from ...terms import Term
from ..text import counted, label_of, listing, measured, plain


@dataclass(frozen=True)
class Words:
    """What one kind of outcome calls things."""

    ratio: str
    doubled: str  # What a ratio of 2 means.
    rate: str  # What a high ratio goes with.
    regression: str
    index: str
    residuals: str
    curves: str
    assumption: str
    limit: str


_TIME = Words(
    ratio="hazard ratio",
    doubled="twice the rate of events",
    rate="risk",
    regression="Cox regression",
    index="c-index",
    residuals="plain and early-weighted martingale residuals",
    curves="Kaplan-Meier curves",
    assumption="The Cox model assumes that each hazard ratio stays the same over time. If not, the ratio is "
    "an average",
    limit="Censored patients are assumed to carry on at the same risk as the rest. If another event can "
    "forestall this one, that overstates the chances: name it in `competing_value`.",
)
_WORDS = {
    "time": _TIME,
    "competing": replace(
        _TIME,
        ratio="cause-specific hazard ratio",
        doubled="twice the rate of the event among patients who have had neither it nor a competing one",
        rate="event rates",
        regression="cause-specific Cox regression",
        index="cause-specific c-index",
        curves="Aalen-Johansen curves",
        limit="Censored patients are assumed to carry on at the same risk of both events as the rest.",
    ),
    "yes-no": Words(
        ratio="odds ratio",
        doubled="twice the odds of the event",
        rate="odds",
        regression="logistic regression",
        index="AUC",
        residuals="residuals of the clinical model",
        curves="The share with the event",
        assumption="The logistic model assumes that the variables' effects on the log odds add up. If not, "
        "its chances can be off",
        limit="The chances hold only where the event is as common as it is in these patients.",
    ),
}
FEW_EVENTS = 100
_FEW_VALUES = 4  # Quartiles say little of a number with no more values than these.
_QUARTILES = [0.25, 0.5, 0.75]
_SCALES = {
    "linear": "the measured value",
    "log": "the logarithm",
    "log1p": "the logarithm of the value plus one",
    "rank": "the normal score of the rank",
}


def words_for(cohort: Cohort) -> Words:
    """Give the words that suit a cohort's kind of outcome."""
    return _WORDS[cohort.observed.kind]


def when(cohort: Cohort, horizon: float | None, word: str = "at") -> str:
    """Write `` at 5 years``, or nothing if the outcome has no time."""
    return "" if horizon is None else f" {word} {horizon:g} {plain(cohort.time_unit)}"


def headcount(cohort: Cohort) -> str:
    """Count the patients, the events and any competing ones."""
    text = f"{counted(len(cohort), 'patient')} with {counted(cohort.n_events, 'event')}"
    if cohort.competing is None:
        return text
    return f"{text} and {counted(int(cohort.competing.sum()), 'competing event')}"


def regression(cohort: Cohort, ties: str, labels: Mapping[str, str]) -> str:
    """Name the kind of model for a manuscript."""
    method = f" with {ties.capitalize()}'s method for ties" * (not cohort.yes_no)
    strata = f", stratified by {plain(label_of(cohort.strata_name, labels))}" * (cohort.strata is not None)
    return words_for(cohort).regression + method + strata


def follow_up(median: float | None, unit: str) -> str:
    """Say how long the patients were followed, if the outcome has a time."""
    if median is None:
        return ""
    if np.isnan(median):
        return "Too few patients were censored to estimate the median follow-up by reverse Kaplan-Meier."
    return f"Median follow-up was {measured(median)} {plain(unit)}, by reverse Kaplan-Meier."


def patient_flow(cohort: Cohort) -> pd.Series:
    """Account for everyone, from the source to the analysis."""
    left_out = [(f"Left out. {reason}", int(count)) for reason, count in cohort.exclusions.to_numpy()]
    rows = [("In the source", len(cohort) + sum(count for _, count in left_out)), *left_out]
    rows += [("Analysed", len(cohort)), ("With the event", cohort.n_events)]
    if cohort.competing is not None:
        rows.append(("With a competing event", int(cohort.competing.sum())))
    return pd.DataFrame(rows, columns=["Step", "Patients"]).set_index("Step")["Patients"]


def table_1(cohort: Cohort, labels: Mapping[str, str]) -> pd.DataFrame:
    """Describe the outcome, each measurement and each level. Gaps to be imputed have a row of their own."""
    rows, encoder = [], cohort.encoder

    def add(block: str, measure: str, values: str, who: np.ndarray) -> None:
        rows.append((block, measure, values, np.count_nonzero(who), np.count_nonzero(cohort.event & who)))

    def spread(lower: float, median: float, upper: float) -> str:
        return f"median {measured(median)} (quartiles {measured(lower)} to {measured(upper)})"

    everyone = np.ones(len(cohort), bool)
    if cohort.yes_no:
        add("outcome", cohort.outcome, f"{cohort.event.mean():.0%} had the event", everyone)
    else:
        times = spread(*np.quantile(cohort.time, _QUARTILES))
        add("outcome", f"time to event or censoring ({cohort.time_unit})", times, everyone)
    for stratum in () if cohort.strata is None else np.unique(cohort.strata):
        add("strata", label_of(cohort.strata_name, labels), str(stratum), cohort.strata == stratum)
    quartiles = pd.DataFrame(encoder.values.T).quantile(_QUARTILES).to_numpy().T
    for name, values, ends in zip(encoder.names, encoder.values, quartiles, strict=True):
        block, known = "clinical" if name in cohort.clinical else "molecular", ~np.isnan(values)
        if name in encoder.levels:
            for code, level in enumerate(encoder.levels[name]):
                add(block, name, str(level) if code else f"{level} (reference)", values == code)
        elif len(distinct := np.unique(values[known])) <= _FEW_VALUES:
            for value in distinct:
                add(block, name, f"{value:g}", values == value)
        else:
            add(block, name, spread(*ends), known)
        if not known.all():
            add(block, name, "missing, imputed in each fit", ~known)
    return pd.DataFrame(rows, columns=["Block", "Measure", "Values", "Patients", "Events"])


def shapes_in_words(cohort: Cohort) -> dict[str, str]:
    """Say how each numeric variable enters the cohort's models."""
    encoder, shapes = cohort.encoder, {}
    for name in encoder.names.difference(list(encoder.levels), sort=False):
        term = encoder.terms.get(name, Term())
        shapes[name] = _SCALES[term.scale]
        if term.knots:
            knots = ", ".join(f"{float(f'{knot:.4g}'):g}" for knot in encoder.knots[name])
            shapes[name] = f"a restricted cubic spline (knots at {knots}) of {shapes[name]}"
    return shapes


def entered_as(shapes: Mapping[str, str]) -> str:
    """Tell a manuscript's reader how the numeric variables entered the models."""
    names: dict[str, list[str]] = {}
    for name, words in shapes.items():
        names.setdefault(words, []).append(name)
    ways = [f"{listing(group, 4)} as {words}" for words, group in names.items()]
    return f"We entered {'; '.join(ways)}." if ways else ""
