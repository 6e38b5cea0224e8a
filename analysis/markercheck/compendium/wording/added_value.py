"""The added-value report's verdict."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ...errors import InputError
from ...shuffle.added_value import AddedValue
from ...survival.gain import effect_size
from ..text import interval, number, p_value, plain

FEW_EVENTS = 100


def counted(count: int, noun: str) -> str:
    """Write ``1 marker`` or ``20 markers``."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(names: Sequence[str], limit: int = 6) -> str:
    """Write names as ``a, b and c``, counting those past the limit."""
    words = [plain(name) for name in names[:limit]] + [f"{len(names) - limit:,} more"] * (len(names) > limit)
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def finding(study: AddedValue, *, chosen_on_outcome: bool = False) -> str:
    """Give the answer in a word. This test can find added value, but never rule it out."""
    return "yes" if study.primary.pvalue <= 0.05 and not chosen_on_outcome else "not shown"


def verdict(study: AddedValue, *, chosen_on_outcome: bool = False) -> str:
    """Say what was asked, the answer, the size of the effect and how sure it is."""
    cohort, test, gain = study.cohort, study.primary, study.effect.gain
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
    elif study.n_shuffles < 19:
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
    if study.effect.selection_frequency.sum() < 0.5:
        size += " Most training sets kept no marker, so the two models are mostly the same."
        with suppress(InputError):  # There may be too many to keep.
            forced = effect_size(study.sound, selection=None, **study.validating).gain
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
    if (drift := study.drift) and drift.overall["p"] <= 0.01:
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
    parts = [question, answer, size, f"**How sure:** {' '.join(doubts)}"]
    if model := study.widest("none") or study.widest("lasso"):
        paper, how = (
            (model.test, "LASSO repeated")
            if model.chosen
            else (model.paper_test, "every marker shuffled by itself")
        )
        parts.append(
            f"**Beside it,** Verleyen's test on the c-index, with {how}, gives {p_value(paper.pvalue)}. "
            "It takes effects as straight lines, and the verdict does not rest on it."
        )
    return "\n\n".join(parts)


def entered_as(shapes: Mapping[str, str]) -> str:
    """Tell a manuscript's reader how the numeric variables entered the models."""
    names: dict[str, list[str]] = {}
    for name, words in shapes.items():
        names.setdefault(words, []).append(name)
    ways = [f"{listing(group, 4)} as {words}" for words, group in names.items()]
    return f"We entered {'; '.join(ways)}." if ways else ""
