"""Builds a classifier on a pilot cohort and tests it once on an independent one."""

from numbers import Real
from typing import Literal

import pandas as pd
from sklearn.base import BaseEstimator

from ..errors import InputError, check_count
from ..io.expression import Expression
from ..parallel import single_threaded
from .classifier import Classifier
from .estimators import LSSVMClassifier, decision_scores, make_classifier
from .labels import accounts, class_names, to_analyse
from .lssvm import check_settings
from .pair import Pair, Scaling, pair_cohorts, refuse_overlap
from .recipe import GAMMAS, Recipe
from .result import Validation


def validate_classifier(
    pilot: Expression,
    independent: Expression,
    *,
    label: str,
    positive: object,
    negative: object = None,
    n_genes: int = 3000,
    gamma: float | Literal["tune"] = 1.0,
    kernel: Literal["linear", "rbf"] = "linear",
    scaling: Scaling = None,
    classifier: BaseEstimator | None = None,
    hgnc: bool = True,
    target_sensitivity: float | None = None,
) -> Validation:
    """Rank genes and train on the pilot, then score the independent cohort.

    Samples outside the two classes are set aside first. After that, the independent labels are read
    only to mark the answers.

    Parameters
    ----------
    pilot, independent : Expression
        They must share no sample or patient. Where both number theirs from 1, a shared number counts only
        if the values match too.
    label : str
        The column of both sample sheets that holds the classes.
    positive, negative : str
        The class that sensitivity refers to, and the other one, needed only if there are more than two.
    n_genes : int
        How many to keep by the Wilcoxon rank-sum test; all, if there are fewer. Ties go alphabetically.
    gamma : float or "tune"
        "tune" picks the power of ten with the least leave-one-out squared error in the pilot.
    kernel : {"linear", "rbf"}
    scaling : {"pilot", "cohort"}, optional
        "pilot" takes every mean and SD from the pilot, for missing values too, so that no independent
        value touches the model. "cohort" standardises the independent cohort by itself. Left unset, it
        is "pilot", but cohorts on plainly different scales raise `InputError`.
    classifier : scikit-learn classifier, optional
        Takes the place of the LS-SVM.
    hgnc : bool
        Bring symbols up to date with the HGNC table when matching genes. If False, only case is ignored.
    target_sensitivity : float, optional
        The share of the positive class that the threshold should catch, such as 0.9. Left unset, the
        threshold treats both classes alike. Either way it is fixed in the pilot.
    """
    recipe = _checked_recipe(n_genes, gamma, kernel, classifier, target_sensitivity)
    names = class_names(pilot, label, positive, negative)
    old, in_pilot = to_analyse(pilot, label, names, others=negative is not None)
    new, in_independent = to_analyse(independent, label, names, others=negative is not None)
    refuse_overlap(pilot, independent, old.index, new.index)
    pair = pair_cohorts(pilot, independent, old, new, scaling=scaling, hgnc=hgnc)
    accounting = accounts({"Pilot": in_pilot, "Independent": in_independent})
    return _train(pair, recipe, label, names, accounting, target_sensitivity)


def fit_classifier(
    pilot: Expression,
    *,
    label: str,
    positive: object,
    negative: object = None,
    n_genes: int = 3000,
    gamma: float | Literal["tune"] = 1.0,
    hgnc: bool = True,
    target_sensitivity: float | None = None,
) -> Classifier:
    """Build a linear classifier from a pilot alone, to save and to test elsewhere.

    The options are those of `validate_classifier`. Genes are chosen from all that the pilot has.
    """
    recipe = _checked_recipe(n_genes, gamma, "linear", None, target_sensitivity)
    names = class_names(pilot, label, positive, negative)
    old, _ = to_analyse(pilot, label, names, others=negative is not None)
    pair = pair_cohorts(pilot, pilot, old, old, scaling="pilot", hgnc=hgnc)
    return _train(pair, recipe, label, names, pd.DataFrame(), target_sensitivity).classifier


def _checked_recipe(
    n_genes: int,
    gamma: float | Literal["tune"],
    kernel: str,
    classifier: BaseEstimator | None,
    target: float | None,
) -> Recipe:
    check_count("n_genes", n_genes, 1, 10**7)
    if target is not None and not (isinstance(target, Real) and 0 < target <= 1):
        raise InputError(f"target_sensitivity must be above 0 and at most 1, such as 0.9, not {target!r}.")
    check_settings(1.0 if gamma == "tune" else gamma, kernel)
    if classifier is not None and (gamma, kernel) != (1.0, "linear"):
        raise InputError(
            "gamma and kernel belong to the built-in LS-SVM; set them on your classifier instead."
        )
    return Recipe(n_genes, GAMMAS if gamma == "tune" else gamma, kernel, classifier)


def _train(
    pair: Pair, recipe: Recipe, label: str, names: list[str], accounting: pd.DataFrame, target: float | None
) -> Validation:
    if (sizes := pair.pilot_classes.value_counts()).min() < 2:
        raise InputError(f"The pilot has one {sizes.idxmin()!r} sample; each class needs at least two.")
    (positive, negative), new = names, pair.independent_classes
    truth, tuning_scores = (pair.pilot_classes == positive).to_numpy(), None
    if recipe.gamma is GAMMAS:
        recipe, tuning_scores = recipe.tuned(pair.pilot, truth)
    machine = recipe.classifier
    if machine is None:
        machine = LSSVMClassifier().set_params(gamma=recipe.gamma, kernel=recipe.kernel)
    with single_threaded():
        model = make_classifier(recipe.n_genes, machine).fit(pair.pilot.T, truth)
        scores = pd.Series(decision_scores(model, pair.independent.T), new.index, name="score")
    answers = scores, (new == positive).to_numpy(), positive, negative
    return Validation(*answers, model, recipe, pair, accounting, tuning_scores, target, label)
