"""The added-value report's verdict, methods and longer sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

from ... import __version__
from ...cohort import Cohort
from ...io.describe import shapes_in_words
from ...shuffle.engine import ShuffleTest
from ...survival.gain import EffectSize
from ...survival.schoenfeld import SchoenfeldTest
from ..text import interval, number, p_value, plain

FEW_EVENTS = 100


def counted(count: int, noun: str) -> str:
    """Write ``1 marker`` or ``20 markers``."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(names: Sequence[str], limit: int = 6) -> str:
    """Write names as ``a, b and c``, counting those past the limit."""
    words = [plain(name) for name in names[:limit]] + [f"{len(names) - limit:,} more"] * (len(names) > limit)
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def finding(cohort: Cohort, test: ShuffleTest) -> str:
    """Give the answer in a word. This test can find added value, but never rule it out."""
    return "yes" if test.pvalue <= 0.05 and not cohort.chosen_on_outcome else "not shown"


def verdict(
    cohort: Cohort,
    test: ShuffleTest,
    effect: EffectSize,
    unselected: EffectSize | None = None,
    drift: SchoenfeldTest | None = None,
) -> str:
    """Say what was asked, the answer, the size of the effect and how sure it is."""
    gain, chosen_on_outcome = effect.gain, cohort.chosen_on_outcome
    beyond = f" beyond {listing(cohort.clinical)}" if cohort.clinical else ""
    value = "added value" if cohort.clinical else "prognostic value"
    question = (
        f"**Question:** can {counted(len(cohort.molecular), 'marker')} help to predict "
        f"{plain(cohort.outcome)}{beyond}? We tested this in {counted(len(cohort), 'patient')} with "
        f"{counted(cohort.n_events, 'event')} ({plain(cohort.name)})."
    )
    if not cohort.clinical:
        question += " No clinical variables were given, so this says nothing about *added* value."

    significant, evidence = test.pvalue <= 0.05, f"{p_value(test.pvalue)}, {test.n_shuffles:,} shuffles"
    if chosen_on_outcome:
        answer = (
            f"**Answer: these patients cannot tell.** The markers were chosen by looking at their outcomes, "
            f"so the test ({evidence}) and every figure below are optimistic."
        )
    elif test.n_shuffles < 19 and not test.stopped_early:
        answer = f"**Answer: none yet.** So few shuffles cannot give p ≤ 0.05 ({evidence})."
    elif significant:
        answer = f"**Answer: yes, there is evidence of {value}** ({evidence})."
    else:
        answer = f"**Answer: {value} was not shown** ({evidence}). That does not show that there is none."

    lower, upper = gain.interval
    size = (
        f"**Size:** in patients held out from fitting, the c-index is {number(gain.clinical)} without the "
        f"markers and {number(gain.combined)} with them: a change of {number(gain.value)} (95% interval "
        f"{interval(lower, upper)})."
    )
    if effect.selection_frequency.sum() < 0.5:
        size += " Most training sets kept no marker, so the two models are mostly the same."
        if unselected:
            forced = unselected.gain
            size += (
                f" Keeping every marker, the change is {number(forced.value)} ({interval(*forced.interval)})."
            )
    elif significant and lower <= 0:
        size += " So it is not established that a model built on this many patients ranks new ones better."

    doubts = []
    if test.interval[0] <= 0.05 <= test.interval[1]:
        doubts.append("The p-value is within Monte Carlo error of 0.05: run more shuffles.")
    if cohort.n_events < FEW_EVENTS and not significant:
        doubts.append(f"With {counted(cohort.n_events, 'event')}, only a large effect is likely to be found.")
    if gaps := int((~cohort.has_clinical_record).sum()):
        doubts.append(
            f"A clinical value is missing for {counted(gaps, 'patient')}, and a marker could stand in "
            "for it. They helped to fit the models, but the test and the size come from the others."
        )
    if drift and drift.overall["p"] <= 0.01:
        doubts.append(
            f"Some hazard ratios change over time ({p_value(drift.overall['p'])}), so they are averages."
        )
    if significant or chosen_on_outcome:
        doubts.append("Only an independent cohort can confirm a finding.")
    else:
        doubts.append(
            "The interval describes a model built on this many patients. "
            "It does not cap what a larger study could find."
        )
    if significant and not chosen_on_outcome:
        doubts.append("The test holds only if the markers were not picked by looking at these outcomes.")
    return "\n\n".join([question, answer, size, f"**How sure:** {' '.join(doubts)}"])


def proportional_hazards(drift: SchoenfeldTest) -> str:
    """Say whether the hazard ratios behind the verdict change over time."""
    markers, tests = counted(len(drift.fit.cohort.molecular), "marker"), drift.by_variable["p"]
    overall = (
        f"With the primary test's terms and {markers}, the global test of proportional hazards gives "
        f"{p_value(drift.overall['p'])}."
    )
    if drifting := list(tests.index[tests <= 0.05]):
        return (
            f"{overall} Of {counted(len(tests), 'variable')}, p ≤ 0.05 for {listing(drifting)}; "
            "one in twenty would reach that by chance."
        )
    return f"{overall} No single variable shows a clear drift, though a modest one could be missed."


def entered_as(shapes: Mapping[str, str]) -> str:
    """Tell a manuscript's reader how the numeric variables entered the models."""
    names: dict[str, list[str]] = {}
    for name, words in shapes.items():
        names.setdefault(words, []).append(name)
    ways = [f"{listing(group, 4)} as {words}" for words, group in names.items()]
    return f"We entered {'; '.join(ways)}." if ways else ""


def methods(
    cohort: Cohort, horizon: float, repeats: int, settings: Mapping[str, Any], paper: str = ""
) -> str:
    """Describe the analysis of a cohort with its terms. `paper` is the sentence on Verleyen's comparison."""
    named = f" ({listing(cohort.clinical, 20)})" if cohort.clinical else ""
    gaps, layers, stopping = "All models used the same complete cases.", "", ""
    if cohort.data.isna().any(axis=None):
        gaps = (
            "Missing values were filled with the training patients' mean within each fit; patients with a "
            "missing clinical value were neither shuffled nor scored."
        )
    if cohort.strata is not None:
        strata = plain(settings["strata"] or "study")
        layers = f"Models were stratified by {strata}; pairs and shuffles stayed within strata."
    if settings["stop_after"]:
        stopping = f", stopping once {settings['stop_after']} reached the observed value (Besag and Clifford)"
    return f"""
        We analysed {plain(cohort.outcome)} in {counted(len(cohort), "patient")}
        ({counted(cohort.n_events, "event")}) by Cox regression with {settings["ties"].capitalize()}'s method
        for ties, using {counted(len(cohort.clinical), "clinical variable")}{named} and
        {counted(len(cohort.molecular), "marker")}. {gaps} {layers} {entered_as(shapes_in_words(cohort))}
        The primary test was a Monte Carlo score test, which set the markers' residuals on any clinical
        variables, their splines and pairwise products against plain and early-weighted martingale residuals,
        and pooled the evidence for sparse and dense effects. The residuals were shuffled
        {settings["n_shuffles"]:,} times among patients of similar clinical risk{stopping}. The gain in
        Harrell's c-index was estimated by ten-fold cross-validation repeated {counted(repeats, "time")}, with
        terms learnt, and markers selected and shrunken by LASSO, inside each training set, and a
        Nadeau-Bengio 95% interval. The Brier score and net benefit at {horizon:g} {plain(cohort.time_unit)}
        used held-out predictions, weighted by the inverse Kaplan-Meier probability of censoring. {paper}
        Proportional hazards were assessed by score tests on Schoenfeld residuals. We used markercheck
        {__version__} with seed {settings["seed"]}.
    """


def diverged(columns: Sequence[str]) -> str:
    """Explain coefficients that run to infinity."""
    return (
        f"No hazard ratio can be estimated for {listing(columns)}, as happens for a rare level with no "
        "events. The c-index is still right; consider merging levels."
    )
