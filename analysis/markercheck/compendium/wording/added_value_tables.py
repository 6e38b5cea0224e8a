"""The tables of the added-value report, under the headings that readers see."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...cohort import Cohort
from ...io.describe import measures, words_for
from ...resources import ROOT
from ...shuffle.added_value import AddedValue, ComparedModel
from ...shuffle.engine import ShuffleTest
from ...survival.concordance import concordance
from ...survival.gain import EffectSize, Gain, is_optimistic
from ...survival.horizon import time_dependent_auc
from ..text import change, decimals, interval, measured, number, p_value, ratio

SELECTIONS = {"none": "all variables", "lasso": "LASSO", "lasso-once": "LASSO once, the paper's recipe"}


def label(model: ComparedModel) -> str:
    """Name a model for readers."""
    return f"{model.block.capitalize()}, {SELECTIONS[model.selection]}"


def _table(rows: dict[str, dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="Model"))


def bare_p(p: float) -> str:
    """Write a p-value for a cell of a table, as the sentences round it."""
    return "–" if pd.isna(p) else p_value(p).removeprefix("p ").removeprefix("= ")


def comparison_of(row: pd.Series) -> str:
    """Say what a row of `marker_effects` compares."""
    ends = (measured(end) if isinstance(end, float) else str(end) for end in row[["value", "against"]])
    return " against ".join(ends)


def characteristics(cohort: Cohort, labels: Mapping[str, str]) -> pd.DataFrame:
    """Table 1. The variables bear their labels already, but the strata do not."""
    table = measures(cohort)
    strata = table["block"] == "strata"
    table.loc[strata, "measure"] = table.loc[strata, "measure"].replace(labels)
    return table.rename(columns=str.capitalize)


def ratios(effects: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """The leading markers. One by itself gets no p-value, since the primary test gives that."""

    def cell(row: pd.Series, model: str) -> str:
        estimate, lower, upper = (ratio(row[model + end]) for end in ("", "_lower", "_upper"))
        return "–" if pd.isna(row[model]) else f"{estimate} ({lower} to {upper})"

    models = {"Unadjusted": "unadjusted", "Adjusted": "adjusted"}
    if not cohort.clinical:
        models = {words_for(cohort).ratio.capitalize(): "adjusted"}
    columns = {heading: effects.apply(cell, axis=1, model=model) for heading, model in models.items()}
    table = pd.DataFrame({"Comparison": effects.apply(comparison_of, axis=1), **columns})
    if effects.index.nunique() > 1:
        table["Holm's p"] = effects["p_holm"].map(bare_p).mask(effects.index.duplicated(), "")
    return table.rename_axis("Marker")


def correlations(table: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """The markers' correlations, with the variables marked whose levels give no direction."""
    marked = {name: f"{name} (no sign)" for name, levels in cohort.encoder.levels.items() if len(levels) > 2}
    return table.round(2).rename(index=marked, columns=marked).rename_axis("Clinical variable")


def primary(test: ShuffleTest, n_markers: int) -> pd.DataFrame:
    """The primary test, written as in the verdict."""
    counts = {"Markers": n_markers, "Shuffles": test.n_shuffles, "At least as good": test.n_extreme}
    return pd.DataFrame([counts | {"p": bare_p(test.pvalue)}])


def gain(found: Gain) -> pd.DataFrame:
    """The gain, written as in the verdict."""
    digits = decimals(found.clinical, found.combined)
    printed = change(found.clinical, found.combined, digits)
    row = {"Gain": number(printed, digits), "95% interval": interval(*found.interval, digits)}
    return pd.DataFrame([row])


def held_out(effect: EffectSize, cohort: Cohort) -> pd.DataFrame:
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


def discrimination(comparison: AddedValue, horizon: float) -> pd.DataFrame:
    """Each model's apparent c-index, overall and at the horizon."""
    cohort, rows = comparison.cohort, {}
    for model in comparison.all_models:
        scored = cohort.time, cohort.event, model.fit.risk
        rows[label(model)] = {
            "Columns": len(model.fit.coefficients),
            "c-index": model.fit.concordance,
            "SE": model.fit.concordance_se,
            "c-index to horizon": concordance(*scored, strata=cohort.strata, horizon=horizon).value,
            "AUC at horizon": time_dependent_auc(*scored, strata=cohort.strata, horizon=horizon),
        }
    return _table(rows)


def shuffle_tests(comparison: AddedValue) -> pd.DataFrame:
    """Each model's shuffle test, beside the paper's recipe."""
    rows = {}
    for model in comparison.all_models:
        test = model.test
        rows[label(model)] = {
            "p": test.pvalue,
            "Lower limit": test.interval[0],
            "Upper limit": test.interval[1],
            "k/B": test.pvalue_as_published,
            "Shuffles": test.n_shuffles,
            "Unstable fits": test.n_troubled,
            "Paper's recipe": model.paper_test.pvalue_as_published,
        }
    return _table(rows)


def cross_validation(comparison: AddedValue) -> pd.DataFrame:
    """Table S2, with rows for the selection that is made once, outside the folds."""
    runs = [(label(model), model, model.validation) for model in comparison.all_models]
    for model in comparison.models["lasso"].values():
        runs.append(
            (f"{model.block.capitalize()}, {SELECTIONS['lasso-once']}", model, model.paper_validation)
        )
    rows = {
        name: {
            "Apparent": validation.apparent,
            "Training": validation.training,
            "Test": validation.test,
            "Corrected": validation.corrected,
            "Differs": is_optimistic(model.fit, validation),
            "Folds used": validation.n_used,
        }
        for name, model, validation in runs
    }
    return _table(rows)


def coefficients(comparison: AddedValue) -> pd.DataFrame:
    """Table S4: every model's coefficients and Schoenfeld statistics, the main model first."""
    headings = {
        "coefficient": "Coefficient",
        "hazard_ratio": "Hazard ratio",
        "lower": "Lower 95% limit",
        "upper": "Upper 95% limit",
    }
    drift = {"chi_square": "Schoenfeld χ²", "p": "Schoenfeld p"}
    tables = {}
    for model in sorted(comparison.all_models, key=lambda model: model is not comparison.main_model):
        ratios = model.fit.hazard_ratios[list(headings)].rename(columns=headings)
        ratios.loc[list(model.fit.diverged)] = float("nan")
        if test := model.schoenfeld:
            tests = pd.concat([test.by_column, test.overall.to_frame("(global)").T])
            ratios = pd.concat([ratios, tests[list(drift)].rename(columns=drift)], axis=1)
            tables[model.block + "-lasso" * (model.selection == "lasso")] = ratios
    return pd.concat(tables, names=["Model", "Column"]) if tables else pd.DataFrame()


def beside_published(comparison: AddedValue, outcome: str) -> pd.DataFrame:
    """The paper's p-values for one outcome, beside its recipe and the valid test on this cohort."""
    published = pd.read_csv(ROOT / "data" / "published" / "verleyen.csv", dtype={"p": str})
    rows = {}
    for row in published[published["outcome"] == outcome].itertuples():
        if model := comparison.models[row.selection.removesuffix("-once")].get(row.model):
            rows[label(model)] = {
                "Published": f"{row.relation} {row.p}".removeprefix("= "),
                "Paper's recipe, here": model.paper_test.pvalue_as_published,
                "Valid test, here": model.test.pvalue,
            }
    return _table(rows)


def numbers(comparison: AddedValue, *, with_cv_tests: bool) -> dict[str, float]:
    """Name the comparison's results, for results.json."""
    values = {}
    for model in comparison.all_models:
        key = f"{model.selection}_{model.block}"
        runs = {key: (model.test, model.validation)}
        if model.selection == "lasso":
            runs[f"lasso_once_{model.block}"] = (model.paper_test, model.paper_validation)
        else:
            values[f"p_paper_{key}"] = model.paper_test.pvalue_as_published
        for name, (test, validation) in runs.items():
            values[f"c_{name}"] = model.fit.concordance
            values[f"p_{name}"] = test.pvalue
            values[f"p_published_{name}"] = test.pvalue_as_published
            values[f"corrected_{name}"] = validation.corrected
            values[f"differs_{name}"] = is_optimistic(model.fit, validation)
        if with_cv_tests:
            values[f"cv_p_{key}"] = model.cv_test.pvalue
        if model.schoenfeld:
            values[f"schoenfeld_p_{key}"] = model.schoenfeld.overall["p"]
    return values
