"""What comes of testing a pilot's classifier on an independent cohort."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ..errors import InputError
from .classifier import Classifier, ClassifierFile, IndependentTest, Pilot
from .metrics import Performance, area_under_curve, class_differences
from .pair import Pair
from .recipe import GAMMAS, Recipe, squared_errors


class HeldOut(Performance):
    """The `Performance` of an LS-SVM's leave-one-out scores."""

    @property
    def ranking(self) -> np.ndarray:
        """Scores less their fold's mean label.

        Leaving out a positive sample lowers that mean, and with it the sample's own score. Pooled as they
        are, a weak model's scores would sort the classes backwards, down to an AUC of zero.
        """
        labels = np.where(self.truth, 1, -1)
        return self.scores.to_numpy() - (labels.sum() - labels) / (len(labels) - 1)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(IndependentTest):
    """A pilot's model and its `Performance` on the independent cohort.

    ``finding`` rests on the AUC. ``accuracy``, ``sensitivity`` and ``specificity`` call a sample by the sign
    of its score, as Gevaert et al. did; `at_threshold` has them at the threshold fixed in the pilot.

    Attributes
    ----------
    model : Pipeline
        Fitted on the pilot; its columns are the rows of `pair`, and True is the positive class.
    recipe : Recipe
        The settings, with the gamma that was used.
    pair : Pair
        The matched cohorts.
    accounting : DataFrame
        The samples supplied, left out and analysed in each cohort.
    tuning_scores : ndarray or None
        If gamma was tuned, the pilot's held-out scores at each value tried.
    target_sensitivity : float or None
        What `threshold` aims for.
    label : str
        The column that holds the classes.
    """

    model: Pipeline
    recipe: Recipe
    pair: Pair
    accounting: pd.DataFrame
    tuning_scores: np.ndarray | None
    target_sensitivity: float | None = None
    label: str = "class"

    @property
    def pilot_truth(self) -> np.ndarray:
        """True for the pilot's positive samples."""
        return (self.pair.pilot_classes == self.positive).to_numpy()

    @property
    def genes(self) -> pd.DataFrame:
        """The selected rows with their symbols and rank statistics, the strongest first."""
        rank = self.model["rank"]
        table = pd.DataFrame({"symbol": self.pair.symbols, "statistic": rank.statistic_})[rank.get_support()]
        return table.sort_values("statistic", ascending=False, kind="stable")

    @property
    def pilot(self) -> Pilot:
        """The pilot in a few numbers, as a saved classifier keeps them."""
        return Pilot(
            positives=int(self.pilot_truth.sum()),
            negatives=int((~self.pilot_truth).sum()),
            units=self.pair.units[0],
            gamma=cast(float, self.recipe.gamma) if self.recipe.classifier is None else None,
            leave_one_out_auc=self.leave_one_out.auc,
            target_sensitivity=self.target_sensitivity,
        )

    @cached_property
    def differences(self) -> pd.DataFrame:
        """`genes`, with the gap between the classes' means in each cohort, in pilot standard deviations."""
        old, new = self.pair.standardised
        gaps = {
            "pilot": class_differences(old, self.pilot_truth),
            "independent": class_differences(new, self.truth),
        }
        return self.genes.join(pd.DataFrame(gaps, self.pair.symbols.index))

    @property
    def classifier(self) -> Classifier:
        """The model as weights by gene, which can be saved and applied without the pilot."""
        rank, scale, machine = (step for _, step in self.model.steps)
        if not (hasattr(machine, "coef_") and hasattr(machine, "decision_function")):
            raise InputError(
                "Only a linear classifier can be saved, as a weight for each gene. Any other would carry the "
                "pilot's samples with it, or code. Use the linear kernel."
            )
        genes = self.differences
        columns = np.column_stack([machine.coef_.ravel(), scale.mean_, scale.sd_])
        rows = pd.DataFrame(columns, self.pair.symbols.index[rank.get_support()]).loc[genes.index]
        keys = ClassifierFile(
            kind="classifier",
            label=self.label,
            positive=self.positive,
            negative=self.negative,
            intercept=np.ravel(machine.intercept_)[0],
            threshold=self.threshold,
            pilot=self.pilot,
            by_probe=self.pair.by_probe,
            hgnc=self.pair.hgnc,
            genes=dict(
                zip(genes.index.astype(str), rows.join(genes["pilot"]).to_numpy().tolist(), strict=True)
            ),
            symbols=genes["symbol"].dropna().rename(str).to_dict() if self.pair.has_probes else {},
        )
        return Classifier(keys)

    @cached_property
    def leave_one_out(self) -> Performance:
        """The pilot's estimate of itself, with genes ranked and scaled afresh in every fold.

        If gamma was tuned, each sample is scored at the gamma that did best for the other samples.
        """
        truth = self.pilot_truth
        if self.tuning_scores is None:
            scores = self.recipe.leave_one_out(self.pair.pilot, truth)
        else:
            errors = squared_errors(self.tuning_scores, truth)
            best = (errors.sum(axis=1, keepdims=True) - errors).argmin(axis=0)
            scores = self.tuning_scores[best, np.arange(len(truth))]
        return self._in_pilot(scores)

    @cached_property
    def threshold(self) -> float:
        """The score above which a sample is called positive, from the pilot's held-out scores alone.

        It lies midway between the two classes' means, however rare one is. With a target sensitivity, it
        lies just under the k-th highest of the m positive samples, where k / (m + 1), the share of new
        positives expected above that one, first reaches the target; failing that, under them all.
        """
        truth, held_out = self.pilot_truth, self.leave_one_out
        if self.tuning_scores is not None:
            # Each gamma has its own scale of scores, and only the final model's will do.
            held_out = self._in_pilot(self.tuning_scores[GAMMAS.index(self.recipe.gamma)])
        scores = held_out.ranking
        if isinstance(held_out, HeldOut):
            scores = scores + np.where(truth, 1, -1).mean()
        if self.target_sensitivity is None:
            return float(scores[truth].mean() + scores[~truth].mean()) / 2
        falling = np.sort(scores[truth])[::-1]
        expected = np.arange(1, len(falling) + 1) / (len(falling) + 1)
        k = min(int((expected < self.target_sensitivity).sum()), len(falling) - 1)
        return float(np.nextafter(falling[k], -np.inf))

    @cached_property
    def selected_once(self) -> Performance:
        """A biased estimate, for contrast: leave-one-out on genes that every sample helped to choose."""
        chosen = self.pair.pilot[self.model["rank"].get_support()]
        if len(chosen) == len(self.pair.pilot) and self.tuning_scores is None:
            return self.leave_one_out  # Every gene was kept.
        return self._in_pilot(self.recipe.leave_one_out(chosen, self.pilot_truth))

    def _in_pilot(self, scores: np.ndarray) -> Performance:
        by_sample = pd.Series(scores, self.pair.pilot_classes.index, name="score")
        kind = HeldOut if self.recipe.classifier is None else Performance
        return kind(by_sample, self.pilot_truth, self.positive, self.negative)

    @cached_property
    def gamma_profile(self) -> pd.DataFrame:
        """How much gamma matters. The independent columns are for looking at; tuning never sees them."""
        if self.recipe.classifier is not None:
            raise InputError("Only the built-in LS-SVM has a gamma profile.")
        pair, truth, chosen = self.pair, self.pilot_truth, self.model["rank"].get_support()
        every = replace(self.recipe, gamma=GAMMAS)
        held_out = self.tuning_scores
        if held_out is None:
            held_out = every.leave_one_out(pair.pilot, truth, tolerance=1e-5)  # Finer than any plot shows.
        scores = every.raw_scores(pair.pilot[chosen], truth, pair.independent[chosen])
        columns = {
            "pilot_error": squared_errors(held_out, truth).mean(axis=1),
            "pilot_accuracy": ((held_out > 0) == truth).mean(axis=1),
            "independent_accuracy": ((scores > 0) == self.truth).mean(axis=1),
            "independent_auc": area_under_curve(scores, self.truth),
            "pilot_auc": [self._in_pilot(row).auc for row in held_out],
        }
        return pd.DataFrame(columns, pd.Index(GAMMAS, name="gamma"))
