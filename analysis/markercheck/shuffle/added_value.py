"""Verleyen's comparison of models: three blocks of variables, each with and without selection."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from ..cohort import Cohort
from ..errors import InputError
from ..survival.cox import fit_cox
from ..survival.cross_validation import CrossValidation, cross_validate
from ..survival.gain import EffectSize, Gain, effect_size, paired_gain
from ..survival.lasso import lasso_select
from ..survival.schoenfeld import SchoenfeldTest, schoenfeld_test
from .defaults import Budget, check_markers, choose_horizon, is_bearable, resampling_budget
from .engine import ShuffleTest
from .primary import primary_test
from .test import shuffle_test

BLOCKS = ("molecular", "clinical", "combined")


def check_comparable(cohort: Cohort) -> None:
    """Refuse the kinds of outcome that the paper's figures and tables would misdescribe."""
    if cohort.observed.kind != "time":
        raise InputError(
            "Verleyen's comparison is for a time to one kind of event, and not for a yes/no outcome or "
            "competing events. Leave paper_tests unset, with scheme, unpenalised, n_shuffles_lasso and "
            "n_shuffles_cv; the test and the gain need none of them."
        )


class ComparedModel:
    """One model of `AddedValue`. Each of its results is computed when first asked for, unless you assign it.

    Attributes
    ----------
    block, selection : str
        "molecular", "clinical" or "combined", and "none" or "lasso".
    cohort : Cohort
        The patients, with that block's variables.
    shuffled : str
        What its tests shuffle: the markers of a combined model, and otherwise everything.
    selecting : dict
        ``selection="lasso"`` and the ``unpenalised`` variables, as keywords; empty if it selects nothing.
    chosen, fit
        Its `lasso_select`, if it selects, and its `fit_cox`.
    """

    def __init__(self, study: "AddedValue", block: str, selection: str) -> None:
        self.study, self.block, self.selection = study, block, selection
        self.cohort = study.cohort if block == "combined" else study.cohort.select(block)
        self.shuffled = "molecular" if block == "combined" else "all"
        self.has_every_variable = self.cohort.data.shape == study.cohort.data.shape
        unpenalised = [name for name in study.unpenalised if name in self.cohort.data]
        self.selecting: dict[str, Any] = {}
        self.chosen = None
        if selection == "lasso" and len(unpenalised) < self.cohort.data.shape[1]:
            self.selecting = {"selection": "lasso", "unpenalised": unpenalised}
            self.chosen = lasso_select(self.cohort, unpenalised=unpenalised, ties=study.ties, rng=study.rng)
        kept = self.chosen.cohort if self.chosen else self.cohort
        if (n_columns := len(kept.design.columns)) >= max(kept.n_events, 2):
            raise InputError(f"Its {n_columns:,} columns cannot be estimated from {kept.n_events:,} events.")
        self.fit = fit_cox(kept, study.ties)

    def n_shuffles(self, budget: Budget) -> int:
        """Give its share of a `resampling_budget`, for the test of its c-index."""
        if not self.selecting:
            return budget.plain
        return budget.lasso if self.has_every_variable else budget.one_block

    def _shuffle(self, **changes: Any) -> ShuffleTest:
        study = self.study
        recipe = {"scheme": study.scheme, "stop_after": study.stop_after, **study.draws, **self.selecting}
        return shuffle_test(self.cohort, self.shuffled, **recipe | changes)

    @cached_property
    def test(self) -> ShuffleTest:
        """The shuffle test on the c-index, with any selection repeated."""
        return self._shuffle(n_shuffles=self.n_shuffles(self.study.budget))

    @cached_property
    def paper_test(self) -> ShuffleTest:
        """The test as the paper describes it: each column shuffled by itself, any selection done once."""
        once = "lasso-once" if self.chosen else None
        return self._shuffle(scheme="columns", selection=once, n_shuffles=self.study.budget.plain)

    @cached_property
    def cv_test(self) -> ShuffleTest:
        """The shuffle test on the corrected c-index."""
        return self._shuffle(statistic="cv-concordance", n_shuffles=self.study.budget.cv)

    @cached_property
    def validation(self) -> CrossValidation:
        """Cross-validation, with any selection redone in each fold."""
        study = self.study
        return cross_validate(self.cohort, **self.selecting, repeats=study.budget.repeats, **study.draws)

    @cached_property
    def paper_validation(self) -> CrossValidation:
        """Cross-validation of the columns that were selected on all patients, which flatters them."""
        return cross_validate(self.fit.cohort, repeats=self.study.budget.repeats, **self.study.draws)

    @cached_property
    def schoenfeld(self) -> SchoenfeldTest | None:
        """The test of proportional hazards, if the model has a finite coefficient."""
        return schoenfeld_test(self.fit) if len(self.fit.coefficients) > len(self.fit.diverged) else None


@dataclass(eq=False, repr=False)
class AddedValue:
    """The six `models` that Verleyen et al. compare, by selection and block, with the test and the gain.

    The models are fitted at once, and `skipped` says why any could not be. The rest waits to be asked for.

    Parameters
    ----------
    cohort : Cohort
    horizon : float, optional
        As for `choose_horizon`.
    ties, scheme, stop_after, rng, n_jobs, scheduler
        As for `shuffle_test`.
    unpenalised : sequence of str
        Variables, or ``"clinical"``, that the paper's LASSO models must keep.
    n_shuffles, n_shuffles_lasso, n_shuffles_cv, repeats : int, optional
        As for `resampling_budget`.
    """

    cohort: Cohort
    horizon: float | None = None
    ties: str = "breslow"
    scheme: str = "rows"
    unpenalised: Sequence[str] = ()
    n_shuffles: int = 10_000
    n_shuffles_lasso: int | None = None
    n_shuffles_cv: int | None = None
    repeats: int | None = None
    stop_after: int | None = None
    rng: int = 0
    n_jobs: int = -1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_markers(self.cohort)
        check_comparable(self.cohort)
        self.cohort = cohort = self.cohort.snapshot()
        self.horizon = choose_horizon(cohort, self.horizon)
        names = [self.unpenalised] if isinstance(self.unpenalised, str) else self.unpenalised
        self.unpenalised = cohort.resolve([each for name in names for each in cohort.resolve(name)])
        self._asked_repeats = self.repeats  # Left unset, the gain needs fewer than the comparison.
        self.budget = budget = resampling_budget(
            cohort, self.n_shuffles, self.n_shuffles_lasso, self.n_shuffles_cv, self.repeats
        )
        self.n_shuffles_lasso, self.n_shuffles_cv, self.repeats = budget.lasso, budget.cv, budget.repeats
        self.draws = {name: getattr(self, name) for name in ("ties", "rng", "n_jobs", "scheduler")}

        # Every comparison stands on the clinical model, so its faults must not pass for a skipped model.
        fit_cox(cohort.select("clinical"), self.ties)
        self.models: dict[str, dict[str, ComparedModel]] = {"none": {}, "lasso": {}}
        self.skipped: dict[tuple[str, str], str] = {}
        for selection, block in product(self.models, BLOCKS if cohort.clinical else BLOCKS[:1]):
            try:
                self.models[selection][block] = ComparedModel(self, block, selection)
            except InputError as error:
                self.skipped[selection, block] = str(error)
        if not self.all_models:
            raise InputError(f"No model of the markers can be fitted. {self.skipped['lasso', 'molecular']}")

    @property
    def all_models(self) -> list[ComparedModel]:
        """The models that could be fitted."""
        return [model for models in self.models.values() for model in models.values()]

    def widest(self, selection: str) -> ComparedModel | None:
        """Return the model that holds both blocks, or the markers if there are no clinical variables."""
        return self.models[selection].get("combined" if self.cohort.clinical else "molecular")

    @property
    def main_model(self) -> ComparedModel:
        """The model with every variable if the events can bear that, or else the one that LASSO chose."""
        whole, selected = self.widest("none"), self.widest("lasso")
        options = [whole if is_bearable(self.cohort) else None, selected, whole, *self.all_models]
        fitted = [model for model in options if model]
        return next((model for model in fitted if model.schoenfeld), fitted[0])

    def gain_of(self, model: ComparedModel) -> Gain:
        """Compare a model with the full clinical one, fold by fold."""
        record, folds = self.cohort.select("clinical"), model.validation.assignments
        return paired_gain(cross_validate(record, folds=folds, **self.draws), model.validation)

    @cached_property
    def primary(self) -> ShuffleTest:
        """The one test on which the verdict rests."""
        return primary_test(self.cohort, n_shuffles=self.n_shuffles, stop_after=self.stop_after, **self.draws)

    @cached_property
    def effect(self) -> EffectSize:
        """The cross-validated gain, with the clinical variables unpenalised and the markers shrunken."""
        return effect_size(self.cohort, horizon=self.horizon, repeats=self._asked_repeats, **self.draws)
