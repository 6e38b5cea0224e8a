"""The external added-value report's verdict, methods and tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ... import __version__
from ...cohort import Cohort
from ...expression.external_sets import ALL_MARKERS, ExternalSets
from ...expression.labels import class_name
from ...io.describe import shapes_in_words
from ...survival.external import ExternalTest
from ...survival.horizon import PredictionCheck
from ..text import decimals, interval, label_of, measured, number, p_value, percent, plain, whole
from .added_value import FEW_EVENTS, NAMED_MARKERS, SMALL_GAIN, counted, direction, entered_as, listing
from .added_value_tables import bare_p

Labels = Mapping[str, str]


def _named(names: Sequence[str], labels: Labels, limit: int = 6) -> str:
    return listing([label_of(name, labels) for name in names], limit)


def _quoted(sets: pd.Index) -> str:
    return listing([f"“{name}”" for name in sets])


def _tested(result: ExternalSets, labels: Labels, limit: int) -> str:
    """Name the markers, or else the gene sets."""
    if ALL_MARKERS in result.tests:
        return _named(result.tests[ALL_MARKERS].training.molecular, labels, limit)
    names = pd.Index(list(result.tests))
    return counted(len(names), "gene set") + f" ({_quoted(names)})" * (len(names) <= NAMED_MARKERS)


def finding(table: pd.DataFrame) -> str:
    """Answer "yes" if an eligible set gains significantly, "no" if every one clearly loses."""
    fair = table[table["p"].notna() & (table["overlap"] == "")]
    if (fair["p_holm"] <= 0.05).any():
        return "yes"
    return "no" if len(fair) and (fair["upper"] < 0).all() else "not shown"


def _answer(table: pd.DataFrame, best: str) -> str:
    """Give the finding, and say why wherever the best set's interval seems to disagree with it."""
    tested, row = table.dropna(subset="p"), table.loc[best]
    fair, several = tested[tested["overlap"] == ""], len(tested) > 1
    if fair.empty:
        return "**Answer: these cohorts cannot tell.** Every set was derived from one of them."
    if not fair["selected"].any():
        return (
            "**Answer: added value was not shown.** No marker was kept in the training cohort"
            f"{', outside the sets that are set aside' * (len(fair) < len(tested))}, so the two models are "
            "the same. That does not show that there is none."
        )
    evidence = f"one-sided {p_value(row['p_holm'])}" + " at best, corrected for the number of sets" * several
    if finding(table) == "no":
        worse = "every eligible set" if several else "the markers"
        return f"**Answer: no.** With {worse}, the model ranked the new patients worse than without."
    if finding(table) == "yes":
        winners = f", for {_quoted(fair.index[fair['p_holm'] <= 0.05])}" * several
        if row["lower"] <= 0:
            return (
                f"**Answer: yes{winners}, but the gain may be slight** ({evidence}). The test asks only "
                "whether there is a gain. The interval is two-sided, and so stricter: it reaches below zero."
            )
        small = ", but the gain is small" if row["gain"] < SMALL_GAIN else ""
        return f"**Answer: yes{winners}{small}** ({evidence})."
    why = "That does not show that there is none."
    if row["lower"] > 0:
        why = "The best set's interval lies above zero, but it makes no allowance for trying several sets."
    elif row["upper"] < 0:
        why = "The set below did harm. The answer is not a plain no, since that was not shown of every set."
    return f"**Answer: added value was not shown** ({evidence}). {why}"


def _markers(test: ExternalTest, effects: pd.DataFrame | None, labels: Labels, *, gained: bool) -> str:
    """Name every marker that was kept, and give the leading ones' direction in the new patients."""
    kept = test.markers
    only = "only " * (len(kept) < len(test.training.molecular))
    text = f"**Markers:** the model kept {only}{_named(kept, labels, len(kept))}."
    if effects is None:
        return text
    kind = "adjusted hazard ratio" if test.training.clinical else "hazard ratio"
    leading = effects.index.unique()[:NAMED_MARKERS]
    named = effects.rename(labels)
    ways = "; ".join(direction(named, label_of(name, labels), kind) for name in leading)
    clearest = " the clearest are these:" * (len(kept) > len(leading))
    text += f" In the new patients,{clearest} {ways}."
    # A level or a spline has no one weight whose sign could be compared.
    straight = [name for name in leading if name in test.selected and f"{name}'" not in test.coefficients]
    if turned := [n for n in straight if test.coefficients[n] * (effects["adjusted"][n] - 1) < 0]:
        text += f" The frozen model weights {_named(turned, labels)} the other way."
    if not gained and ((effects["adjusted_lower"] > 1) | (effects["adjusted_upper"] < 1)).any():
        text += " A hazard ratio is fitted afresh there, so it can be clear when the frozen gain is not."
    return text


def _doubts(result: ExternalSets, best: str, checks: Mapping[str, PredictionCheck] | None) -> str:
    tested, test = result.table.dropna(subset="p"), result.tests[best]
    doubts = ["This speaks only of these frozen models, in patients like these."]
    if checks and (checks["combined"].brier > checks["clinical"].brier or checks["combined"].skill < 0):
        rival = "the clinical model's" if checks["combined"].skill >= 0 else "giving everyone the same chance"
        doubts.append(f"By the Brier score, the combined model's predicted chances were worse than {rival}.")
    if best == ALL_MARKERS and result.unused:
        doubts.append(f"Left out, as only one cohort has them: {listing(result.unused)}.")
    elif (tested["found"] / tested["listed"]).median() < 0.5:
        doubts.append("Typically, under half of a list was measured in both cohorts: a weak test of it.")
    if (events := min(test.training.n_events, test.independent.n_events)) < FEW_EVENTS:
        doubts.append(
            f"With {counted(events, 'event')} in one cohort, only a large gain is likely to be found."
        )
    if flagged := _quoted(tested.index[tested["overlap"] != ""]):
        doubts.append(f"Set aside as derived from these cohorts: {flagged}.")
    return " ".join(doubts)


def verdict(
    result: ExternalSets,
    best: str,
    labels: Labels,
    effects: pd.DataFrame | None = None,
    checks: Mapping[str, PredictionCheck] | None = None,
) -> str:
    """Say what was asked, the answer, how much, by which markers and which way, and how sure it is."""
    test, several = result.tests[best], len(result.tests) > 1
    training, independent, gain = test.training, test.independent, test.gain
    beyond = f" beyond {_named(training.clinical, labels)}" if training.clinical else ""
    parts = [
        f"**Question:** can {_tested(result, labels, 6)} help to predict {plain(training.outcome)}{beyond}? "
        f"Models were fitted to {counted(len(training), 'patient')} ({plain(training.name)}), frozen, and "
        f"tested in {whole(len(independent))} others with {counted(independent.n_events, 'event')} "
        f"({plain(independent.name)}).",
        _answer(result.table, best),
    ]
    if test.markers and not result.table["overlap"][best]:
        digits = decimals(gain.clinical, gain.combined)
        which = f"the best set, “{plain(best)}”" if several else "them"
        parts += [
            f"**Gain:** the c-index goes from {number(gain.clinical, digits)} without the markers to "
            f"{number(gain.combined, digits)} with {which}, a gain of {number(gain.value, digits)} (95% "
            f"interval {interval(*gain.interval, digits)})."
            + " Being the best of several, it is probably flattered."
            * several,
            _markers(test, effects, labels, gained=finding(result.table) == "yes"),
        ]
    return "\n\n".join([*parts, f"**How sure:** {_doubts(result, best, checks)}"])


def characteristics(
    cohorts: Mapping[str, Cohort], follow_up: Mapping[str, float], labels: Labels
) -> pd.DataFrame:
    """Describe the cohorts side by side, by the first one's clinical variables."""
    first, columns = next(iter(cohorts.values())), {}
    for role, cohort in cohorts.items():
        columns[role] = rows = {
            "Patients": whole(len(cohort)),
            "Events": whole(cohort.n_events),
            f"Median follow-up ({first.time_unit})": "–"
            if pd.isna(follow_up[role])
            else measured(follow_up[role]),
        }
        for name in first.clinical:
            values, label = cohort.data[name], label_of(name, labels)
            if values.dtype == "category" or first.data[name].nunique() <= 2:
                for level, count in values.value_counts().sort_index().items():
                    share = percent(count / len(cohort))
                    rows[f"{label}: {class_name(level)}"] = f"{whole(count)} ({share})"
            else:
                rows[label] = "{} ({} to {})".format(*map(measured, values.quantile([0.5, 0.25, 0.75])))
            if gaps := values.isna().sum():
                rows[f"{label}: missing"] = whole(gaps)
    return pd.DataFrame(columns).fillna("0")


def gain_table(table: pd.DataFrame, best: str) -> pd.DataFrame:
    """Write one row of `external_gene_sets` as the verdict does."""
    row = table.loc[best]
    digits = decimals(row["clinical"], row["combined"])
    rows = {
        "c-index without the markers": number(row["clinical"], digits),
        "c-index with the markers": number(row["combined"], digits),
        "Gain": number(row["gain"], digits),
        "95% interval": interval(row["lower"], row["upper"], digits),
        "One-sided p" + ", corrected" * bool(table["p"].count() > 1): bare_p(row["p_holm"]),
    }
    return pd.Series(rows, name="Independent cohort").to_frame()


def _shapes(test: ExternalTest) -> dict[str, str]:
    """Say how each numeric variable enters the models."""
    shapes = shapes_in_words(test.training)
    within = "within each cohort" + " and stratum" * (test.training.strata is not None)
    terms, rescaled = test.training.encoder.terms, set(test.rescaled)
    for name, term in terms.items():
        if name in rescaled:
            shapes[name] += f" {within}" if term.scale == "rank" else f", standardised {within}"
        elif term.scale == "rank":
            shapes[name] += " among the training patients"
    return shapes


def frozen_model(test: ExternalTest, labels: Labels) -> pd.DataFrame:
    """List the combined model's columns, markers first, with their weights and what each column is."""
    shapes, variables = _shapes(test), pd.Index(test.training.design.variables)
    table = test.coefficients.to_frame("Weight").rename_axis("Column")
    table["Enters as"] = [
        shapes.get(name, "1 at this level")
        if not later or name not in shapes
        else f"a bend in the spline of {label_of(name, labels)}"
        for name, later in zip(variables, variables.duplicated(), strict=True)
    ]
    markers = test.selected
    ordered = pd.concat([table.loc[markers], table[test.coefficients != 0].drop(markers)])
    return ordered.rename(lambda name: label_of(name, labels))


def terms_in_words(tests: Mapping[str, ExternalTest], labels: Labels) -> str:
    """Tell a manuscript's reader how the numeric variables entered the models."""
    shapes = {name: words for test in tests.values() for name, words in _shapes(test).items()}
    return entered_as({label_of(name, labels): words for name, words in shapes.items()})


def sets_table(table: pd.DataFrame, best: str) -> pd.DataFrame:
    """List the sets from the largest gain down, to as many decimals as the best one has in the verdict."""
    digits = decimals(*table.loc[best, ["clinical", "combined"]])
    table = table.sort_values("gain", ascending=False, kind="stable")
    tested = table.dropna(subset="p")
    columns = {
        "Gain": tested["gain"].map(lambda gain: number(gain, digits)),
        "95% interval": tested.apply(lambda row: interval(row["lower"], row["upper"], digits), axis=1),
        "p": tested["p"].map(bare_p),
        "Corrected p": tested["p_holm"].map(bare_p),
        **{"Listed": table["listed"], "Found": table["found"], "Kept": table["selected"]},
        **({"Derived from": table["overlap"]} if table["overlap"].any() else {}),
    }
    return pd.DataFrame(columns, table.index).rename_axis("Set")


def methods(result: ExternalSets, best: str, settings: Mapping[str, Any]) -> str:
    """Describe the analysis for a manuscript."""
    labels, tests = settings["labels"], result.tests
    training, independent = tests[best].training, tests[best].independent
    layers = f", stratified by {plain(label_of(settings['strata'], labels))}" if settings["strata"] else ""
    fitting = "All markers were kept, without a penalty."
    if settings["selection"]:
        fitting = (
            "Markers were selected and shrunken by LASSO, with the penalty chosen by ten-fold "
            "cross-validated likelihood and the clinical variables unpenalised."
        )
    gaps = any(cohort.data.isna().any(axis=None) for cohort in (training, independent))
    return f"""
        We assessed {_tested(result, labels, 20)} for predicting {plain(training.outcome)}. Cox models
        ({settings["ties"].capitalize()}'s method for ties{layers}) with
        {_named(training.clinical, labels, 20) or "no clinical variables"}, without and with the markers,
        were fitted to {counted(len(training), "patient")} ({counted(training.n_events, "event")}). {fitting}
        {terms_in_words(tests, labels)} {"Missing values were filled with the training mean." if gaps else ""}
        The frozen models were applied to {whole(len(independent))} independent patients
        ({counted(independent.n_events, "event")}). The difference in Harrell's c-index was given a 95%
        interval and a one-sided test by the paired infinitesimal jackknife. To allow for few events, its
        variance under the null hypothesis was raised towards its variance under shuffled outcomes, and a t
        distribution was used, with degrees of freedom from the effective number of events.
        {f"P-values were corrected for {len(tests)} sets by Holm's method." * (len(tests) > 1)}
        Hazard ratios of any markers kept were estimated one at a time in the independent cohort, and median
        follow-up by reverse Kaplan-Meier. We used markercheck {__version__} with seed {settings["seed"]}.
    """
