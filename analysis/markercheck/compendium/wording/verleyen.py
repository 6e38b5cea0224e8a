"""The sentences of the added-value report's appendix: Verleyen's comparison of models."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...shuffle.added_value import AddedValue, ComparedModel
from ...shuffle.defaults import Budget
from ...survival.gain import Gain
from ..text import interval, label_of, number, p_value, plain
from .added_value import listing
from .added_value_tables import SELECTIONS, label


def methods(budget: Budget, settings: Mapping[str, Any]) -> str:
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
