"""The added-value report's tables, longer sentences and methods."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ... import __version__
from ...cohort import Cohort
from ...model import Model
from ...shuffle.engine import ShuffleTest
from ...shuffle.markers import MOST_FITTED
from ...survival.cox import CoxFit, LikelihoodRatioTest
from ...survival.gain import EffectSize, Gain
from ...survival.schoenfeld import SchoenfeldTest
from ..text import bare_p, counted, decimals, listing, p_value, percent, plain, whole
from .cohorts import entered_as, headcount, regression, shapes_in_words, when, words_for
from .markers import SMALL_GAIN, written_gain


def panel(markers: Sequence[str], limit: int) -> str:
    """Name the markers, or count them if they pass the limit."""
    if len(markers) <= limit:
        return listing(markers, limit)
    return f"{counted(len(markers), 'marker')} ({listing([*markers[:3], 'others'])})"


def primary_table(test: ShuffleTest, n_markers: int) -> pd.DataFrame:
    """The primary test, written as in the verdict."""
    counts = {"Markers": n_markers, "Shuffles": test.n_shuffles, "At least as good": test.n_extreme}
    return pd.DataFrame([counts | {"p": bare_p(test.pvalue)}])


def gain_table(gain: Gain) -> pd.DataFrame:
    """The gain, written as in the verdict."""
    written = written_gain(gain)
    return pd.DataFrame([{"Gain": written.value, "95% interval": written.interval}])


def held_out_table(effect: EffectSize, cohort: Cohort) -> pd.DataFrame:
    """The c-index and the Brier score without and with the markers."""
    digits = decimals(effect.gain.clinical, effect.gain.combined)
    skills = [check.skill for check in effect.predictions.values()]
    scores = {
        f"Held-out {words_for(cohort).index}": [effect.gain.clinical, effect.gain.combined],
        "Brier score": [check.brier for check in effect.predictions.values()],
        # Unrounded, next to nothing would be written as a power of ten.
        "Share of error saved": [s if abs(s) >= 10**-digits else round(s, digits) for s in skills],
    }
    return pd.DataFrame(scores, pd.Index(["Without the markers", "With the markers"], name="Model"))


def about_held_out(cohort: Cohort, effect: EffectSize, horizon: float | None) -> str:
    """Caption the table of held-out scores."""
    share = percent(effect.predictions["clinical"].observed)
    how = " (by Aalen-Johansen; predictions come from models of both events)" * (cohort.competing is not None)
    happened = f"The Brier score is{when(cohort, horizon)}, by when {share} had had the event{how}."
    return f"""**In held-out patients.** {f"In all, {share} had the event." if horizon is None else happened}
        Error saved is against giving everyone that chance."""


def about_scores(cohort: Cohort) -> str:
    """Say how to read the measures of prediction."""
    pairs = "pairs of patients" + ", one with the event and one without," * cohort.yes_no
    until = " A patient is compared only until a competing event." * (cohort.competing is not None)
    return f"""
        The **{words_for(cohort).index}** is the share of {pairs} that a model puts in the right order: 0.5 is
        a coin toss and 1 is perfect.{until} We call a gain under {SMALL_GAIN} small. The **Brier score** is
        the mean squared error of the predicted chances. Both come from patients held out from fitting.
    """


def saved_models(cohort: Cohort, models: Mapping[str, Model]) -> str:
    """Say what the two files of models hold."""
    kept, total = len(models["combined"].molecular), len(cohort.molecular)
    keeps = "every marker" if kept == total else f"{kept} of {counted(total, 'marker')}"
    return f"""
        Both models, fitted to all the patients, are saved beside this report as `clinical-model.yml` and
        `combined-model.yml`. The second keeps {keeps}. The files hold terms, coefficients, baseline risk
        (at each time of an event, if there are times) and the cohort's counts and percentiles, but no
        patient's id or row. Another hospital can test them with `external-added-value`.
    """


def about_checks(fit: CoxFit, drift: SchoenfeldTest | None, link: LikelihoodRatioTest | None) -> str:
    """Say what the model assumes, and whether the patients bear that out."""
    assumed = f"{words_for(fit.cohort).assumption}; the shuffle test remains valid."
    markers = counted(len(fit.cohort.molecular), "marker")
    model = f"In a model of {'the clinical variables and ' * bool(fit.cohort.clinical)}{markers}"
    if link:
        misfit = "so trust its most extreme chances least" if link.pvalue <= 0.05 else "which shows no misfit"
        found = f"the link test (adding its squared score) gives {p_value(link.pvalue)}"
        return f"{assumed} {model}, {found}, {misfit}."
    if not drift:
        return f"{assumed} This model is too simple, or too unstable, for that to be tested."
    tests = drift.by_variable["p"]
    each = "No single variable shows a clear drift, though a modest one could be missed."
    if drifting := listing(tests.index[tests <= 0.05]):
        each = f"Of {counted(len(tests), 'variable')}, p ≤ 0.05 for {drifting}; "
        each += "one in twenty would reach that by chance."
    return f"{assumed} {model}, the test of proportional hazards gives {p_value(drift.overall['p'])}. {each}"


def diverged(fit: CoxFit) -> str:
    """Explain coefficients that run to infinity."""
    words = words_for(fit.cohort)
    return (
        f"No {words.ratio} can be estimated for {listing(fit.diverged)}, as happens for a rare level with no "
        f"events{', or only events' * fit.cohort.yes_no}. The {words.index} is still right; consider merging "
        "levels."
    )


def methods(
    cohort: Cohort, horizon: float | None, repeats: int, settings: Mapping[str, Any], paper: str = ""
) -> str:
    """Describe the analysis of a cohort with its terms. `paper` is the sentence on Verleyen's comparison."""
    check = "The model's form was assessed by a link test."
    if not cohort.yes_no:
        check = "Proportional hazards were assessed by score tests on Schoenfeld residuals."
    parts = (
        _design(cohort, settings),
        entered_as(shapes_in_words(cohort)),
        _ratio_methods(cohort),
        _test_methods(cohort, settings),
        _gain_methods(cohort, horizon, repeats),
        paper,
        check,
        f"We used markercheck {__version__} with seed {settings['seed']}.",
    )
    return " ".join(" ".join(parts).split())


def _design(cohort: Cohort, settings: Mapping[str, Any]) -> str:
    beyond = f", beyond {listing(cohort.clinical, 20)}," if cohort.clinical else ""
    text = f"""We assessed {panel(cohort.molecular, 20)}{beyond} for predicting {plain(cohort.outcome)} in
        {headcount(cohort)}, by {regression(cohort, settings["ties"], settings["labels"])}."""
    if cohort.strata is not None:
        text += " Pairs and shuffles stayed within strata."
    if settings["censor_at"]:
        text += f" Follow-up was censored{when(cohort, settings['censor_at'])}."
    if left_out := int(cohort.exclusions["patients"].sum()):
        text += f" We left out {whole(left_out)} of the {whole(left_out + len(cohort))} in the source."
    if cohort.data.isna().any(axis=None):
        text += """ Missing values were filled with the training patients' mean within each fit; patients with
            a missing clinical value were neither shuffled nor scored."""
    else:
        text += " All models used the same complete cases."
    return text


def _ratio_methods(cohort: Cohort) -> str:
    text = f"""{words_for(cohort).ratio.capitalize()}s, between quartiles or against a reference level, were
        estimated with Wald 95% intervals"""
    if len(cohort.molecular) == 1:
        return f"{text}."
    screened = f" of the {MOST_FITTED} with the largest scores" * (len(cohort.molecular) > MOST_FITTED)
    return f"""{text} for one marker at a time, and likelihood-ratio tests{screened} were Holm-corrected for
        all markers."""


def _test_methods(cohort: Cohort, settings: Mapping[str, Any]) -> str:
    tested, dealt, stopping = "the markers", "", ""
    if cohort.clinical:
        tested += "' residuals on the clinical variables, their splines and pairwise products"
        dealt = " among patients of similar clinical risk"
    if settings["stop_after"]:
        stopping = f", stopping once {settings['stop_after']} reached the observed value (Besag and Clifford)"
    return f"""The primary test was a Monte Carlo score test, which set {tested} against
        {words_for(cohort).residuals}, pooling sparse and dense effects. Residuals were shuffled
        {counted(settings["n_shuffles"], "time")}{dealt}{stopping}."""


def _gain_methods(cohort: Cohort, horizon: float | None, repeats: int) -> str:
    index = "Harrell's " * (not cohort.yes_no) + words_for(cohort).index
    both = " of cumulative incidence from cause-specific models of both events"
    chances = both * (cohort.competing is not None) + ", allowing for censoring" * (not cohort.yes_no)
    return f"""The gain in {index} was estimated by ten-fold cross-validation repeated
        {counted(repeats, "time")}, with terms learnt, and markers selected and shrunken by LASSO, inside each
        training set, and a Nadeau-Bengio 95% interval. The Brier score and net benefit{when(cohort, horizon)}
        used held-out predictions{chances}."""
