"""The external added-value report's verdict and methods."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ... import __version__
from ...cohort import Cohort
from ...expression.external_sets import ALL_MARKERS, ExternalSets
from ...model import Model
from ...survival.external import ExternalTest
from ...survival.frozen import variables_of
from ...survival.validation import ModelValidation
from ..text import counted, label_of, listing, p_value, plain
from . import external_answers as answers
from . import external_tables as tables
from .cohorts import FEW_EVENTS, entered_as, headcount, regression, when
from .external_tables import Labels
from .markers import NAMED_MARKERS, SMALL_GAIN, any_excludes_one, direction


def _named(names: Sequence[str], labels: Labels, limit: int = 6) -> str:
    return listing([label_of(name, labels) for name in names], limit)


def _quoted(sets: pd.Index) -> str:
    return listing([f"“{name}”" for name in sets])


def _tested(result: ExternalSets, labels: Labels, limit: int) -> str:
    """Name the markers, or else the gene sets."""
    if test := result.tests.get(ALL_MARKERS):
        return _named(test.training.molecular if test.training else test.markers, labels, limit)
    names = pd.Index(list(result.tests))
    return counted(len(names), "gene set") + f" ({_quoted(names)})" * (len(names) <= NAMED_MARKERS)


def _given(test: ExternalTest, name: str, labels: Labels) -> str:
    """Name a model or a column that the user gave."""
    variables = _named(variables_of(test.models[name]), labels) or "no variable"
    return f"{'a model of' if isinstance(test.models[name], Model) else 'the column'} {variables}"


def _question(result: ExternalSets, test: ExternalTest, labels: Labels) -> str:
    training, new = test.training, test.independent
    tested = f"in {headcount(new)} ({plain(new.name)})."
    if training:
        beyond = f" beyond {_named(training.clinical, labels)}" if training.clinical else ""
        return (
            f"can {_tested(result, labels, 6)} help to predict {plain(new.outcome)}{beyond}? Models were "
            f"fitted to {counted(len(training), 'patient')} ({plain(training.name)}), frozen, and tested "
            + tested
        )
    rival = _given(test, "clinical", labels) if "clinical" in test.models else "chance"
    return (
        f"does {_given(test, 'combined', labels)} predict {plain(new.outcome)} better than {rival}? "
        f"Nothing was refitted. We tested this {tested}"
    )


def finding(table: pd.DataFrame) -> str:
    """Answer "yes" if an eligible set gains significantly, "no" if every one clearly loses."""
    fair = table[table["p"].notna() & (table["overlap"] == "")]
    if (fair["p_holm"] <= 0.05).any():
        return "yes"
    return "no" if len(fair) and (fair["upper"] < 0).all() else "not shown"


def _answer(table: pd.DataFrame, best: str, test: ExternalTest) -> str:
    """Give the finding, and say why wherever the best set's interval seems to disagree with it."""
    tested, row = table.dropna(subset="p"), table.loc[best]
    fair, several = tested[tested["overlap"] == ""], len(tested) > 1
    if fair.empty:
        return "**Answer: these cohorts cannot tell.** Every set was derived from one of them."
    if "clinical" not in test.models:
        if finding(table) == "no":
            return "**Answer: no, it ranks them worse than chance.** Does a higher value mean a higher risk?"
        ranks = "ranks" if finding(table) == "yes" else "was not shown to rank"
        return f"**Answer: it {ranks} these patients better than chance** (one-sided {p_value(row['p'])})."
    if not fair["selected"].any() and not row["gain"]:
        return (
            "**Answer: added value was not shown.** No marker was kept in the training cohort"
            f"{', outside the sets that are set aside' * (len(fair) < len(tested))}, so the two models are "
            "the same. That does not show that there is none."
        )
    evidence = f"one-sided {p_value(row['p_holm'])}" + " at best, corrected for the number of sets" * several
    if finding(table) == "no":
        worse = " with every eligible set" * several
        return f"**Answer: no.** The new patients were ranked worse{worse} than by the clinical model."
    if finding(table) == "yes":
        winners = f", for {_quoted(fair.index[fair['p_holm'] <= 0.05])}" * several
        if row["lower"] <= 0:
            return (
                f"**Answer: yes{winners}, but the gain may be slight** ({evidence}). The test asks only "
                "whether there is a gain. The interval is two-sided, and so stricter: it includes zero."
            )
        small = ", but only a little" * bool(row["gain"] < SMALL_GAIN)
        return f"**Answer: yes{winners}, the ranking improves{small}** ({evidence})."
    why = "That does not show that there is none."
    if row["lower"] > 0:
        why = "The best set's interval lies above zero, but it makes no allowance for trying several sets."
    elif row["upper"] < 0:
        why = "The set below did harm. The answer is not a plain no, since that was not shown of every set."
    return f"**Answer: added value was not shown** ({evidence}). {why}"


def _markers(test: ExternalTest, effects: pd.DataFrame | None, labels: Labels, *, gained: bool) -> str:
    """Name every marker that was kept, and give the leading ones' direction in the new patients."""
    kept, weights = test.markers, test.coefficients[test.selected].rename(lambda name: label_of(name, labels))
    only = "only " * bool(test.training and len(kept) < len(test.training.molecular))
    verb = "kept" if test.training else "uses"
    text = f"**Markers:** the model {verb} {only}{_named(kept, labels, len(kept))}."
    if effects is None:
        return text
    leading = effects.index.unique()[:NAMED_MARKERS]
    ways = "; ".join(direction(effects, name, test.independent) for name in leading)
    clearest = " the clearest are these:" * (len(kept) > len(leading))
    text += f" In the new patients,{clearest} {ways}."
    # A level or a spline has no one weight whose sign could be compared.
    straight = [name for name in leading if name in weights and f"{name}'" not in weights]
    if turned := [name for name in straight if weights[name] * (effects["adjusted"][name] - 1) < 0]:
        text += f" The frozen model weights {listing(turned)} the other way."
    if not gained and any_excludes_one(effects):
        text += " A ratio is fitted afresh there, so it can be clear when the frozen gain is not."
    return text


def _assumed(test: ExternalTest, labels: Labels) -> list[str]:
    """Say what had to be taken on trust in carrying the models over to the new patients."""
    model, new, said = test.models["combined"], test.independent, []
    if not test.training:
        said.append("It holds only if none of these patients helped to build them, which we cannot check.")
    if isinstance(model, Model) and not test.training:
        if model.outcome != new.outcome:
            said.append(f"The model was built to predict {plain(model.outcome)}.")
        if test.horizon and Cohort.time_unit in (model.time_unit, new.time_unit):
            unit = "" if model.time_unit == Cohort.time_unit else f", {plain(model.time_unit)}"
            said.append(f"We took these patients' times to be in the model's unit{unit}.")
    if test.converted_from and not test.no_chances:
        units = f"from {plain(test.converted_from)} to {plain(new.time_unit)}"
        said.append(f"We converted the model's times {units}.")
    if (rescaled := [name for name in test.markers if name in test.rescaled]) and not test.no_chances:
        said.append(
            f"We put {_named(rescaled, labels, 3)} on each cohort's own scale, so the risks assume that both "
            "have the same mix of values. If one assay measured both, set `scaling` to training."
        )
    return said


def _unlike(test: ExternalTest, labels: Labels) -> str:
    remedy = "set `scaling` to cohort" if test.training else "convert yours to the first one's scale"
    return (
        f"**Check the assay:** the values of {_named(test.unlike, labels, 3)} differ between the cohorts, "
        f"and were taken as measured. If the assays differ, these answers are unfair to the model: {remedy}."
    )


def _doubts(result: ExternalSets, test: ExternalTest, labels: Labels) -> str:
    tested = result.table.dropna(subset="p")
    doubts = ["This speaks only of these frozen models, in patients like these.", *_assumed(test, labels)]
    if ALL_MARKERS in result.tests and result.unused:
        doubts.append(f"Left out, as only one cohort has them: {listing(result.unused)}.")
    elif (tested["found"] < tested["listed"] / 2).mean() > 0.5:
        doubts.append("Typically, under half of a list was measured in both cohorts: a weak test of it.")
    if (events := min(each.n_informative for each in (test.training, test.independent) if each)) < FEW_EVENTS:
        rarer = "of the rarer outcome" if test.independent.yes_no else "event" + "s" * (events != 1)
        doubts.append(f"With {events} {rarer} in one cohort, only a large gain is likely to be found.")
    if flagged := _quoted(tested.index[tested["overlap"] != ""]):
        doubts.append(f"Set aside as derived from these cohorts: {flagged}.")
    return " ".join(doubts)


def verdict(
    result: ExternalSets,
    check: ModelValidation,
    labels: Labels,
    effects: pd.DataFrame | None = None,
    threshold: float | None = None,
) -> str:
    """Give the answer; then does it rank, are its risks right, would it help; the markers; and how sure."""
    best, test = result.best, result.tests[result.best]
    parts = [f"**Question:** {_question(result, test, labels)}", _answer(result.table, best, test)]
    if finding(result.table) == "yes" and answers.calibration(check) == "no":
        parts[-1] += f" **The predicted risks are {' and '.join(answers.faults(check))}**, however."
    if test.unlike:
        parts.append(_unlike(test, labels))
    if not result.table["overlap"][best]:
        parts.append(f"**Does it rank?** {answers.ranking(test, best, len(result.tests))}")
        if test.no_chances:
            parts.append(
                f"**Are its risks right, and would it help decisions?** We cannot tell. {test.no_chances}"
            )
        else:
            helps = answers.decisions(test, check, chosen=threshold is not None)
            parts += [
                f"**Are its risks right?** {answers.risks(check)}",
                f"**Would it help decisions?** {helps}",
            ]
        if test.selected:
            parts.append(_markers(test, effects, labels, gained=finding(result.table) == "yes"))
    return "\n\n".join([*parts, f"**How sure:** {_doubts(result, test, labels)}"])


def terms_in_words(tests: Mapping[str, ExternalTest], labels: Labels) -> str:
    """Tell a manuscript's reader how the numeric variables entered the models."""
    shapes = {name: words for test in tests.values() for name, words in tables.shapes(test).items()}
    return entered_as({label_of(name, labels): words for name, words in shapes.items()})


def _fitting(result: ExternalSets, test: ExternalTest, settings: Mapping[str, Any]) -> str:
    labels, training = settings["labels"], test.training
    if training is None:
        given = " against ".join(_given(test, name, labels) for name in reversed(test.models))
        return f"We validated {given} for predicting {plain(test.independent.outcome)}, without refitting,"
    choice = "Markers were selected and shrunken by LASSO, with ten-fold cross-validation."
    gaps = any(cohort.data.isna().any(axis=None) for cohort in (training, test.independent))
    return (
        f"We assessed {_tested(result, labels, 20)} for predicting {plain(training.outcome)}. Models of "
        f"{_named(training.clinical, labels, 20) or 'no clinical variables'}, without and with the markers, "
        f"were fitted to {headcount(training)} by {regression(training, settings['ties'], labels)}. "
        f"{choice if settings['selection'] else 'All markers were kept.'} "
        f"{terms_in_words(result.tests, labels)} "
        f"{'Missing values were filled with the training mean. ' * gaps}The frozen models were validated"
    )


def methods(result: ExternalSets, check: ModelValidation, settings: Mapping[str, Any]) -> str:
    """Describe the analysis for a manuscript."""
    test, sets = result.tests[result.best], len(result.tests)
    new, chances = test.independent, ""
    if not test.no_chances:
        censoring = {"time": " by Kaplan-Meier", "competing": " by Aalen-Johansen", "yes-no": ""}
        chances = (
            f"Predicted risks{when(new, check.horizon)} were set against those observed"
            f"{censoring[new.observed.kind]}, through their ratio, the calibration slope, a smooth curve, "
            f"the Brier score, and net benefit at a threshold of {tables.written_threshold(check)}."
        )
    return f"""
        {_fitting(result, test, settings)} in {headcount(new)}. The gain in
        {"the AUC" if new.yes_no else "Harrell's c-index"} was given a 95% interval and a one-sided t-test by
        the paired infinitesimal jackknife, with its variance raised to allow for few events.
        {f"P-values were corrected for {sets} sets by Holm's method." * (sets > 1)} {chances}
        We used markercheck {__version__} with seed {settings["seed"]}.
    """
