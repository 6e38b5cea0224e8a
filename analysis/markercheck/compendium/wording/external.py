"""The external added-value report's verdict, methods and tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ... import __version__
from ...cohort import Cohort
from ...expression.external_sets import ALL_MARKERS
from ...io.describe import shapes_in_words
from ...survival.external import ExternalTest
from ...survival.horizon import PredictionCheck
from ..text import interval, number, p_value, percent, plain
from .added_value import FEW_EVENTS, counted, entered_as, listing

HEADINGS = {
    **{"listed": "Listed", "found": "Found", "selected": "Kept", "gain": "Gain"},
    **{"lower": "From", "upper": "To", "p": "p", "p_holm": "Holm p", "overlap": "Derived from"},
}


def finding(table: pd.DataFrame) -> str:
    """Answer "yes" if an eligible set gains significantly, "no" if every one clearly loses."""
    fair = table[table["p"].notna() & (table["overlap"] == "")]
    if (fair["p_holm"] <= 0.05).any():
        return "yes"
    return "no" if len(fair) and (fair["upper"] < 0).all() else "not shown"


def verdict(
    training: Cohort,
    independent: Cohort,
    table: pd.DataFrame,
    checks: Mapping[str, PredictionCheck] | None = None,
    unused: Sequence[str] = (),
    kept: Sequence[str] = (),
) -> str:
    """Say what was asked, the answer, the size of the effect and how sure it is."""
    tested = table.dropna(subset="p")
    fair = tested[tested["overlap"] == ""]
    winners, single = fair[fair["p_holm"] <= 0.05], len(tested) == 1
    one_block = list(tested.index) == [ALL_MARKERS]
    left_out = set(unused)
    markers = [name for name in training.molecular if name not in left_out]
    what = listing(markers) if one_block else counted(len(tested), "gene set")
    beyond = f" beyond {listing(training.clinical)}" if training.clinical else ""
    parts = [
        f"**Question:** can {what} help to rank new patients by risk{beyond}? Models were fitted to "
        f"{counted(len(training), 'patient')} ({plain(training.name)}), frozen, and tested in "
        f"{len(independent):,} others with {counted(independent.n_events, 'event')} "
        f"({plain(independent.name)})."
    ]
    not_shown = "**Answer: added value was not shown** ({}). That does not show that there is none."
    if fair.empty:
        parts.append("**Answer: these cohorts cannot tell.** Every set was derived from one of them.")
    elif not fair["selected"].any():
        parts.append(not_shown.format("no marker of any eligible set was kept in the training cohort"))
    else:
        evidence = f"one-sided {p_value(fair['p_holm'].min())}"
        evidence += "" if single else " at best, corrected for the number of sets"
        names = "" if single else f", for {listing([f'“{name}”' for name in winners.index])}"
        worse = "the markers" if single else "every eligible set"
        answers = {
            "yes": f"**Answer: yes{names}** ({evidence}).",
            "no": f"**Answer: no.** With {worse}, the model ranked the new patients worse than without.",
            "not shown": not_shown.format(evidence),
        }
        parts.append(answers[finding(table)])
        best = fair[fair["selected"] > 0].nsmallest(1, "p").iloc[0]
        parts.append(
            f"**Size:** {'the markers take' if single else f'the best set, “{plain(best.name)}”, takes'} the "
            f"c-index from {number(best['clinical'])} to {number(best['combined'])}, a change of "
            f"{number(best['gain'])} (95% interval {interval(best['lower'], best['upper'])})."
            + " Being the best of several, it is probably flattered." * (not single)
            + " The two-sided interval reaches below zero, so the gain may be slight."
            * bool(len(winners) and best["lower"] <= 0)
        )
        if one_block and 0 < len(kept) < len(markers):
            parts[-1] += f" The model kept only {listing(kept)}."
    doubts = ["This speaks only of these frozen models, in patients like these."]
    if checks and (checks["combined"].brier > checks["clinical"].brier or checks["combined"].skill < 0):
        rival = "the clinical model's" if checks["combined"].skill >= 0 else "giving everyone the same chance"
        doubts.append(f"By the Brier score, the combined model's predicted chances were worse than {rival}.")
    if (coverage := (tested["found"] / tested["listed"]).median()) < 0.5:
        doubts.append(
            f"Typically only {percent(coverage)} of a list was measured in both: a weak test of it."
        )
    if (events := min(training.n_events, independent.n_events)) < FEW_EVENTS:
        doubts.append(
            f"With {counted(events, 'event')} in one cohort, only a large gain is likely to be found."
        )
    if one_block and unused:
        doubts.append(f"Left out, as only one cohort has them: {listing(unused)}.")
    if flagged := [f"“{name}”" for name in tested.index.drop(fair.index)]:
        doubts.append(f"Set aside as derived from these cohorts: {listing(flagged)}.")
    return "\n\n".join([*parts, f"**How sure:** {' '.join(doubts)}"])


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


def frozen_model(test: ExternalTest) -> pd.DataFrame:
    """List the combined model's columns, markers first, with their weights and what each column is."""
    shapes, variables = _shapes(test), pd.Index(test.training.design.variables)
    table = test.coefficients.to_frame("Log hazard ratio").rename_axis("Column")
    table["Enters as"] = [
        shapes.get(name, "1 at this level")
        if not later or name not in shapes
        else f"a bend in the spline of {name}"
        for name, later in zip(variables, variables.duplicated(), strict=True)
    ]
    markers = test.selected
    return pd.concat([table.loc[markers], table[test.coefficients != 0].drop(markers)])


def terms_in_words(tests: Mapping[str, ExternalTest]) -> str:
    """Tell a manuscript's reader how the numeric variables entered the models."""
    return entered_as({name: words for test in tests.values() for name, words in _shapes(test).items()})


def sets_table(table: pd.DataFrame) -> pd.DataFrame:
    """List the sets from the largest gain down, under the headings that readers see."""
    shown = table.sort_values("gain", ascending=False, kind="stable")[list(HEADINGS)].rename(columns=HEADINGS)
    return shown.rename_axis("Set").drop(columns=[] if table["overlap"].any() else "Derived from")


def methods(
    training: Cohort, independent: Cohort, tests: Mapping[str, ExternalTest], settings: Mapping[str, Any]
) -> str:
    """Describe the analysis for a manuscript."""
    layers = f", stratified by {plain(settings['strata'])}" if settings["strata"] else ""
    fitting = "All markers were kept, without a penalty."
    if settings["selection"]:
        fitting = (
            "Markers were selected and shrunken by LASSO, with the penalty chosen by ten-fold "
            "cross-validated likelihood and the clinical variables unpenalised."
        )
    gaps = any(cohort.data.isna().any(axis=None) for cohort in (training, independent))
    return f"""
        Cox models ({settings["ties"].capitalize()}'s method for ties{layers}) with
        {listing(training.clinical) or "no clinical variables"}, without and with the markers, were fitted to
        {counted(len(training), "patient")} ({counted(training.n_events, "event")}). {fitting}
        {terms_in_words(tests)} {"Missing values were filled with the training mean." if gaps else ""}
        The frozen models were applied to {len(independent):,} independent patients
        ({counted(independent.n_events, "event")}). The difference in Harrell's c-index was given a 95%
        interval and a one-sided test by the paired infinitesimal jackknife. To allow for few events, its
        variance under the null hypothesis was raised towards its variance under shuffled outcomes, and a t
        distribution was used, with degrees of freedom from the effective number of events.
        {f"P-values were corrected for {len(tests)} sets by Holm's method." * (len(tests) > 1)} We used
        markercheck {__version__} with seed {settings["seed"]}.
    """
