"""The added-value report's verdict."""

import pandas as pd

from ...cohort import Cohort
from ...shuffle.engine import ShuffleTest
from ...survival.cox import fit_cox
from ...survival.gain import EffectSize
from ...survival.schoenfeld import SchoenfeldTest
from ..text import counted, listing, p_value, plain
from .added_value import panel
from .cohorts import FEW_EVENTS, headcount, words_for
from .markers import NAMED_MARKERS, SMALL_GAIN, any_excludes_one, direction, written_gain


def finding(cohort: Cohort, test: ShuffleTest) -> str:
    """Give the answer in a word. This test can find added value, but never rule it out."""
    return "yes" if test.pvalue <= 0.05 and not cohort.chosen_on_outcome else "not shown"


def _mostly_keeps_none(effect: EffectSize) -> bool:
    return effect.selection_frequency.sum() < 0.5


def _tempering(effect: EffectSize) -> tuple[str, str] | None:
    """Give what the gain is, and why, if that tempers a yes."""
    lower, upper = effect.gain.interval
    hard = "Detecting an effect takes fewer patients than building a better model on it."
    slight = "An effect can be real and yet reorder few patients."
    if _mostly_keeps_none(effect):
        return "uncertain", hard
    if upper < 0:
        return "negative", hard
    if lower > 0:
        return ("small", slight) if effect.gain.value < SMALL_GAIN else None
    return ("small at most", slight) if upper < SMALL_GAIN else ("uncertain", hard)


def _answer(cohort: Cohort, test: ShuffleTest, effect: EffectSize) -> str:
    value = "added value" if cohort.clinical else "prognostic value"
    evidence = f"{p_value(test.pvalue)}, {counted(test.n_shuffles, 'shuffle')}"
    if cohort.chosen_on_outcome:
        return (
            f"**Answer: these patients cannot tell.** The markers were chosen by looking at their outcomes, "
            f"so the test ({evidence}) and every figure below are optimistic."
        )
    if test.n_shuffles < 19 and not test.stopped_early:
        return f"**Answer: none yet.** So few shuffles cannot give p ≤ 0.05 ({evidence})."
    if test.pvalue <= 0.05:
        yes = f"**Answer: yes, there is evidence of {value}"
        if not (tempering := _tempering(effect)):
            return f"{yes}, and prediction improves** ({evidence})."
        size, why = tempering
        return f"{yes}, but the gain in prediction is {size}** ({evidence}). {why}"
    if effect.gain.interval[0] > 0:
        return (
            f"**Answer: {value} was not shown, although the gain's interval lies above zero** ({evidence}). "
            "That interval is approximate, and a model can gain from a marker that only echoes the record. "
            "The test allows for that, so it decides."
        )
    if effect.gain.interval[1] < 0:
        return (
            f"**Answer: {value} was not shown, and prediction got worse** ({evidence}). Fitting markers that "
            "tell little adds noise. That does not show that they tell nothing."
        )
    return f"**Answer: {value} was not shown** ({evidence}). That does not show that there is none."


def _markers(cohort: Cohort, test: ShuffleTest, effects: pd.DataFrame) -> str:
    significant, several = test.pvalue <= 0.05, len(cohort.molecular) > 1
    clear = list(effects.index[effects["p_holm"] <= 0.05].unique())
    if significant and clear:
        named = [direction(effects, name, cohort) for name in clear[:NAMED_MARKERS]]
        heading = f"**{'Markers that carry the result' if several else 'Marker'}:**"
        if len(named) == 1:
            return f"{heading} {named[0]}."
        if others := clear[NAMED_MARKERS:]:
            named.append(f"also clear, among the leading markers: {listing(others, len(others))}")
        bullets = "".join(f"\n- {each}." for each in named)
        return f"{heading} each is judged by itself, so related ones may tell the same story.\n{bullets}"
    first, strongest = effects.loc[effects.index[:1]], direction(effects, effects.index[0], cohort)
    why = ""
    if significant:
        kinds = ["add up over markers"] * several + ["fade"] * (not cohort.yes_no) + ["lie in the extremes"]
        why = f" The test also responds to effects that {' or '.join(kinds)}, which this ratio blurs."
    elif any_excludes_one(first) and several and not clear:
        why = " The best of several often looks clear by chance."
    elif any_excludes_one(first):
        why = " That interval is approximate, and allows for less than the test does."
    if several and not clear:
        best = f" At best, {strongest}.{why}" if first["adjusted"].notna().any() else ""
        return f"**Markers:** none stands out once their number is allowed for.{best}"
    return f"**{'Strongest marker' if several else 'Marker'}:** {strongest}.{why}"


def _doubts(cohort: Cohort, test: ShuffleTest, drift: SchoenfeldTest | None) -> str:
    significant, doubts = test.pvalue <= 0.05, []
    if cohort.competing is not None:
        doubts.append(
            "The test is cause-specific: it does not ask whether a marker changes the chance of the event by "
            "acting on the competing one."
        )
    if test.interval[0] <= 0.05 <= test.interval[1]:
        doubts.append("The p-value is within Monte Carlo error of 0.05: run more shuffles.")
    if (count := cohort.n_informative) < FEW_EVENTS and not significant:
        few = counted(count, "event") if count == cohort.n_events else "so few patients without the event"
        doubts.append(f"With {few}, only a large effect is likely to be found.")
    if settled := cohort.yes_no and fit_cox(cohort.select("clinical")).diverged:
        causes = listing([column.replace("=", " being ", 1) for column in settled])
        doubts.append(
            f"In some patients the outcome follows from {causes}, so they tell nothing about the markers."
        )
    if not cohort.has_clinical_record.all():
        doubts.append(
            "A marker could stand in for a missing clinical value, so patients with such gaps count in the "
            f"{words_for(cohort).ratio}s, but not in the test or the gain."
        )
    if drift and drift.overall["p"] <= 0.01:
        tests = drift.by_variable["p"]
        markers = list(tests.index[(tests <= 0.01) & tests.index.isin(cohort.molecular)])
        including = f", including for {listing(markers, len(markers))}" if 0 < len(markers) <= 6 else ""
        doubts.append(f"Some hazard ratios change over time{including}, so they are averages.")
    if cohort.chosen_on_outcome:
        doubts.append("Only an independent cohort can confirm a finding.")
    elif significant:
        doubts.append(
            "The test holds only if the markers were not picked by looking at these outcomes, and only an "
            "independent cohort can confirm it."
        )
    else:
        doubts.append("The gain's interval does not cap what a larger study could find.")
    return " ".join(doubts)


def verdict(
    cohort: Cohort,
    test: ShuffleTest,
    effect: EffectSize,
    effects: pd.DataFrame,
    drift: SchoenfeldTest | None = None,
) -> str:
    """Say what was asked, the answer, which markers and which way, how much, and how sure it is."""
    beyond = f" beyond {listing(cohort.clinical)}" if cohort.clinical else ""
    question = (
        f"**Question:** can {panel(cohort.molecular, 6)} help to predict {plain(cohort.outcome)}{beyond}? "
        f"We tested this in {headcount(cohort)} ({plain(cohort.name)})."
    )
    if not cohort.clinical:
        question += " No clinical variables were given, so this says nothing about *added* value."
    gain = written_gain(effect.gain)
    size = (
        f"**Gain:** the held-out {words_for(cohort).index} goes from {gain.clinical} without the markers to "
        f"{gain.combined} with them, a gain of {gain.value} (95% interval {gain.interval})."
    )
    if _mostly_keeps_none(effect):
        size += " Most training sets kept no marker, so the models hardly differ and this says little."
    parts = question, _answer(cohort, test, effect), _markers(cohort, test, effects), size
    return "\n\n".join([*parts, f"**How sure:** {_doubts(cohort, test, drift)}"])
