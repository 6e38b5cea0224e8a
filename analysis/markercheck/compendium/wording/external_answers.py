"""Three questions about a frozen model: does it rank, are its risks right, would it help decisions?"""

import pandas as pd

from ...survival.external import ExternalTest
from ...survival.validation import ModelValidation
from ..text import percent, plain
from . import external_tables as tables
from .cohorts import when
from .external_tables import with_limits
from .markers import written_gain

# A ratio or a slope within the first factor of 1 does little harm; one beyond the second is far out.
CLOSE, FAR = 1.25, 1.5
# The ratio and the slope are two tries at finding a fault. This widens 95% limits to 97.5%.
TWO_TRIES = 2.241 / 1.960
# The most that a calibration curve may stray on average, where the ratio and the slope see nothing.
STRAY = 0.05


def ranking(test: ExternalTest, best: str, sets: int) -> str:
    """Say whether the model ranks better than chance, and by how much it beats its rival."""
    gain, alone = written_gain(test.gain), test.over_chance
    answer = "Yes" if alone.pvalue * sets <= 0.05 else "No" if alone.interval[1] < 0 else "Not shown"
    opening = f"{answer}. The {tables.index_name(test)} is {gain.combined}"
    if not (test.gain.value or test.gain.standard_error):
        return f"{opening}."
    without, with_them = tables.rivals(test)
    comparison = f"and {gain.clinical} {without}, a gain of {gain.value} (95% interval {gain.interval})."
    if sets == 1:
        return f"{opening} {with_them} {comparison}"
    flattered = "As the best, it is probably flattered."
    return f"{opening} with the best set, “{plain(best)}”, {comparison} {flattered}"


def faults(check: ModelValidation, widening: float = TWO_TRIES) -> list[str]:
    """Name the ways in which the risks are wrong, by limits that are this much wider than 95% ones."""
    ratio, slope = check.measures.loc["observed_expected"], check.measures.loc["slope"]
    strays = check.measures["lower"]["ici"] > STRAY / 2
    if strays:  # The curve has shown a fault, which needs only a name.
        widening = 1
    lowest, highest = ratio["estimate"] * (ratio[["lower", "upper"]] / ratio["estimate"]) ** widening
    margin = (slope["upper"] - slope["estimate"]) * widening
    steepest = slope["estimate"] + margin
    found = {
        "too high": highest < 1,
        "too low": lowest > 1,
        "the wrong way round": steepest < 0,
        "too extreme": 0 <= steepest < 1,
        "too much alike": slope["estimate"] - margin > 1,
    }
    ways = [way for way, holds in found.items() if holds]
    return ["out in part of their range"] if strays and not ways else ways


def _within(check: ModelValidation, factor: float) -> bool:
    rows = check.measures.loc[["observed_expected", "slope"]]
    return bool(((rows["lower"] > 1 / factor) & (rows["upper"] < factor)).all())


def calibration(check: ModelValidation) -> str:
    """Say in a word or two whether the risks are right. A yes must be shown, just as a no must."""
    if "observed_expected" not in check.measures.dropna().index:
        return "cannot tell"
    if _within(check, CLOSE) and check.measures["upper"]["ici"] < STRAY:
        return "nearly" if faults(check) else "yes"
    if faults(check):
        return "no"
    if faults(check, widening=1):
        return "doubtful"
    return "no fault found" if _within(check, FAR) else "cannot tell"


def risks(check: ModelValidation) -> str:
    """Say whether the risks are right, and give the evidence."""
    clear, hinted = " and ".join(faults(check)), " and ".join(faults(check, widening=1))
    opening = {
        "yes": "Yes, closely.",
        "nearly": f"Nearly: they are slightly {clear}.",
        "no": f"No: they are {clear}.",
        "doubtful": f"Perhaps not: they seem {hinted}, though luck could just explain it.",
        "no fault found": "No fault was found, though a modest one could have been missed.",
        "cannot tell": "We cannot tell: these patients are too few to rule out a large error.",
    }[calibration(check)]
    ratio, slope = check.measures.loc["observed_expected"], check.measures.loc["slope"]
    text = (
        f"{opening} The predicted risk{when(check.cohort, check.horizon, 'by')} averages "
        f"{percent(check.expected, 1)}, and the observed risk is {percent(check.observed, 1)}. "
        f"Observed / expected is {with_limits(ratio)}"
    )
    if pd.isna(slope["estimate"]):
        return f"{text}, and should be one."
    return f"{text} and the calibration slope is {with_limits(slope)}; both should be one."


def usefulness(check: ModelValidation) -> str:
    """Say whether treating by the model beats both treating everyone and treating nobody."""
    if check.threshold is None:
        return "cannot tell"
    rows = check.decisions.loc[["model", "difference"]]
    if rows.isna().any(axis=None):
        return "cannot tell"
    return "yes" if (rows["lower"] > 0).all() else "no" if (rows["upper"] < 0).any() else "not shown"


def decisions(test: ExternalTest, check: ModelValidation, *, chosen: bool) -> str:
    """Say whether the model would help, and whether more than the clinical one."""
    rows, answer = check.decisions, usefulness(check)
    policy = f"treating from a risk of {tables.written_threshold(check)}"
    if answer == "cannot tell":
        return f"These patients are too few to tell, for {policy}."
    text = (
        f"{answer.capitalize()}, for {policy}. The net benefit is {with_limits(rows.loc['model'])} over "
        f"treating nobody, and {with_limits(rows.loc['difference'])} over treating everyone."
    )
    if check.against and test.gain.standard_error and "net_benefit" in check.against.measures.index:
        paired = tables.differences(test, check).loc["net_benefit"]
        if paired["lower"] > 0:
            does = "does better than"
        else:
            does = "does worse than" if paired["upper"] < 0 else "is not shown to beat"
        text += f" It {does} the clinical model: the difference is {with_limits(paired)}."
    if not chosen:
        text += " That threshold is the observed risk, where a model helps most: set your own `threshold`."
    return text
