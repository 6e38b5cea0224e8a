"""The added-value report's appendix: Verleyen's comparison of models, in sentences and tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...resources import ROOT
from ...shuffle.added_value import AddedValue, ComparedModel
from ...shuffle.defaults import Budget
from ...survival.concordance import concordance
from ...survival.gain import Gain, is_optimistic
from ...survival.horizon import time_dependent_auc
from ..text import interval, label_of, listing, number, p_value, plain

SELECTIONS = {"none": "all variables", "lasso": "LASSO", "lasso-once": "LASSO once, the paper's recipe"}


def label(model: ComparedModel) -> str:
    """Name a model for readers."""
    return f"{model.block.capitalize()}, {SELECTIONS[model.selection]}"


def comparison_methods(budget: Budget, settings: Mapping[str, Any]) -> str:
    """Describe the comparison in a sentence."""
    kept_in = [label_of(name, settings["labels"]) for name in settings["unpenalised"]]
    penalty = f"leaving {listing(kept_in)} unpenalised" if kept_in else "penalising all variables"
    return (
        "Following Verleyen et al. (Sci Rep 2015; 5: 15563), we also tested the apparent c-index of models "
        f"with linear terms (unless set otherwise) by shuffling {settings['scheme'] or 'rows'}, with LASSO "
        f"repeated in each of {budget.lasso:,} shuffles, {penalty}, and, where the events allowed, without "
        f"selection in {budget.plain:,}."
    )


def not_fitted(comparison: AddedValue) -> str:
    """Say which models could not be fitted, and why."""
    reasons = [
        f"The {block} model with {SELECTIONS[selection]} was not fitted. {plain(reason)}"
        for (selection, block), reason in comparison.skipped.items()
    ]
    return " ".join(reasons) or f"All {len(comparison.all_models)} models could be fitted."


def model_summary(model: ComparedModel, held_out: Gain) -> str:
    """Set a model's c-index beside its shuffles', and beside the clinical model's in held-out patients."""
    once = f"The paper's recipe, which is not valid here, would give {p_value(model.paper_test.pvalue)}."
    return f"""
        **{label(model)}:** the c-index is {number(model.fit.concordance)}, and shuffled markers reach
        {number(np.nanmean(model.test.null_distribution))} on average ({p_value(model.test.pvalue)}). In
        held-out patients, this model differs from the full model without markers by {number(held_out.value)}
        (95% interval {interval(*held_out.interval)}). {once if model.chosen else ""}
    """


def beside_their_finding(comparison: AddedValue, *, stand_in: bool) -> str:
    """Say whether the paper's finding is seen in this cohort."""
    if not (model := comparison.models["lasso"].get("combined")):
        return "The paper's finding is about the combined LASSO model, which was not fitted here."
    theirs, ours = ("also" if test.pvalue <= 0.05 else "not" for test in (model.paper_test, model.test))
    return f"""
        The paper's finding is in the last row: after LASSO, the markers added significantly to the clinical
        record. Here that is {theirs} seen with the paper's recipe, and {ours} with the selection repeated.
        {"Other patients and assays can neither confirm nor refute their result." * stand_in}
    """


def _by_model(rows: dict[str, dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="Model"))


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
    return _by_model(rows)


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
    return _by_model(rows)


def cross_validation(comparison: AddedValue) -> pd.DataFrame:
    """Table S2, with rows for the selection that is made once, outside the folds."""
    runs = [(label(model), model, model.validation) for model in comparison.all_models]
    for model in comparison.models["lasso"].values():
        name = f"{model.block.capitalize()}, {SELECTIONS['lasso-once']}"
        runs.append((name, model, model.paper_validation))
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
    return _by_model(rows)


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


def published_p_values(comparison: AddedValue, outcome: str) -> pd.DataFrame:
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
    return _by_model(rows)


def recorded(comparison: AddedValue, *, with_cv_tests: bool) -> dict[str, float]:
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
