"""Verleyen's whole analysis of one cohort: three blocks of variables, with and without selection."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..cohort import Cohort
from ..errors import InputError, check_count
from ..survival.cox import CoxFit, fit_cox
from ..survival.cross_validation import CrossValidation, cross_validate
from ..survival.gain import EffectSize, Gain, effect_size, paired_gain
from ..survival.lasso import lasso_select
from ..survival.schoenfeld import SchoenfeldTest, schoenfeld_test
from ..survival.sound_terms import sound_terms
from .primary import primary_test
from .test import ShuffleTest, shuffle_test

BLOCKS = ("molecular", "clinical", "combined")
# Patients times columns. Larger tables get fewer of the costly resamples, unless the user sets them.
ORDINARY_SIZE = 15_000


def _drift(fit: CoxFit) -> SchoenfeldTest | None:
    return schoenfeld_test(fit) if len(fit.coefficients) > len(fit.diverged) else None


class Model:
    """One Cox model of the study. Its tests run when first asked for, and are kept."""

    def __init__(self, study: "AddedValue", block: str, selection: str) -> None:
        self.study, self.block, self.selection = study, block, selection
        self.cohort = study.cohort if block == "combined" else study.cohort.select(block)
        unpenalised = [name for name in study.unpenalised if name in self.cohort.data]
        self._selecting: dict[str, Any] = {}
        self.chosen = None
        if selection == "lasso" and len(unpenalised) < self.cohort.data.shape[1]:
            self._selecting = {"selection": "lasso", "unpenalised": unpenalised}
            self.chosen = lasso_select(self.cohort, unpenalised=unpenalised, ties=study.ties, rng=study.rng)
        kept = self.chosen.cohort if self.chosen else self.cohort
        if (n_columns := len(kept.design.columns)) >= max(kept.n_events, 2):
            raise InputError(f"Its {n_columns:,} columns cannot be estimated from {kept.n_events:,} events.")
        self.fit = fit_cox(kept, ties=study.ties)

    def _shuffle(self, **options: Any) -> ShuffleTest:
        options = {"scheme": self.study.scheme, **self._selecting, **options}
        target = "molecular" if self.block == "combined" else "all"
        return shuffle_test(self.cohort, shuffle=target, **options, **self.study.shuffling)

    @cached_property
    def test(self) -> ShuffleTest:
        """The shuffle test on the c-index, with any selection repeated."""
        study = self.study
        with_lasso = study.n_shuffles_lasso if self is study.widest("lasso") else study.n_shuffles_side
        return self._shuffle(n_shuffles=with_lasso if self.chosen else study.n_shuffles_plain)

    @cached_property
    def paper_test(self) -> ShuffleTest:
        """The test as the paper describes it: each column shuffled by itself, any selection done once."""
        once = {"selection": "lasso-once"} if self.chosen else {}
        return self._shuffle(scheme="columns", n_shuffles=self.study.n_shuffles_plain, **once)

    @cached_property
    def cv_test(self) -> ShuffleTest:
        """The shuffle test on the corrected c-index."""
        return self._shuffle(statistic="cv-concordance", n_shuffles=self.study.n_shuffles_cv)

    @cached_property
    def validation(self) -> CrossValidation:
        """Cross-validation, with any selection redone in each fold."""
        return cross_validate(self.cohort, **self._selecting, **self.study.validating)

    @cached_property
    def paper_validation(self) -> CrossValidation:
        """Cross-validation of the columns that were selected on all patients, which flatters them."""
        return cross_validate(self.fit.cohort, **self.study.validating)

    @cached_property
    def schoenfeld(self) -> SchoenfeldTest | None:
        """The test of proportional hazards, if the model has a finite coefficient."""
        return _drift(self.fit)


@dataclass(eq=False, repr=False)
class AddedValue:
    """Everything that the added-value report says about a cohort, computed when first asked for.

    Parameters
    ----------
    cohort : Cohort
    horizon : float, optional
        The time at which predictions are judged; by default about the median time of the events.
    ties, scheme, stop_after, rng, n_jobs, scheduler
        As for `shuffle_test`.
    unpenalised : sequence of str
        Variables, or ``"clinical"``, that the paper's LASSO models must keep.
    n_shuffles : int
        Shuffles in the primary test.
    n_shuffles_lasso, n_shuffles_cv, repeats : int, optional
        Shuffles in the c-index tests with LASSO and with cross-validation (0 leaves the latter out),
        and repeats of ten-fold cross-validation. By default they are `n_shuffles` (a fifth of it for
        a single block), a hundredth of it and 100; all are lower for large tables.
    """

    cohort: Cohort
    horizon: Any = None
    ties: Any = "breslow"
    scheme: Any = "rows"
    unpenalised: Sequence[str] = ()
    n_shuffles: int = 10_000
    n_shuffles_lasso: Any = None
    n_shuffles_cv: Any = None
    repeats: Any = None
    stop_after: int | None = None
    rng: int = 0
    n_jobs: int = -1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        cohort = self.cohort
        if not cohort.molecular:
            raise InputError("Name at least one column in `molecular`: their added value is what is tested.")
        check_count("n_shuffles", self.n_shuffles, 1, 10**8)
        if self.horizon is None:
            known = cohort.has_clinical_record
            scored = cohort.take(known) if cohort.event[known].any() else cohort
            events = scored.time[scored.event]
            rounded = float(f"{np.median(events):.2g}")
            self.horizon = rounded if events.min() <= rounded < scored.time.max() else np.median(events)
        cohort.observed.check_horizon(self.horizon)
        names = [self.unpenalised] if isinstance(self.unpenalised, str) else self.unpenalised
        self.unpenalised = cohort.resolve([each for name in names for each in cohort.resolve(name)])

        share = min(1, ORDINARY_SIZE / cohort.design.matrix.size)
        self.n_shuffles_plain = self._afford(min(1, 10 * share))
        self.n_shuffles_side = self.n_shuffles_lasso
        if self.n_shuffles_lasso is None:
            self.n_shuffles_lasso, self.n_shuffles_side = self._afford(share), self._afford(share / 5)
        if self.n_shuffles_cv is None:
            self.n_shuffles_cv = self._afford(share / 100) if share > 0.1 else 0
        if self.repeats is None:
            self.repeats = max(5, round(100 * share))
        check_count("n_shuffles_lasso", self.n_shuffles_lasso, 1, 10**8)
        check_count("n_shuffles_cv", self.n_shuffles_cv, 0, 10**8)
        common = {"ties": self.ties, "rng": self.rng, "n_jobs": self.n_jobs, "scheduler": self.scheduler}
        self.shuffling = {**common, "stop_after": self.stop_after}
        self.validating = {**common, "repeats": self.repeats}

        # Every comparison stands on the clinical model, so its faults must stop the run.
        fit_cox(cohort.select("clinical"), ties=self.ties)
        self.models: dict[str, dict[str, Model]] = {"none": {}, "lasso": {}}
        self.skipped: dict[tuple[str, str], str] = {}
        for selection, models in self.models.items():
            for block in BLOCKS if cohort.clinical else BLOCKS[:1]:
                try:
                    models[block] = Model(self, block, selection)
                except InputError as error:
                    self.skipped[selection, block] = str(error)
        if not self.all_models:
            raise InputError(f"No model of the markers can be fitted. {self.skipped['lasso', 'molecular']}")

    def _afford(self, share: float) -> int:
        return min(self.n_shuffles, max(99, int(round(self.n_shuffles * share, -2))))

    @property
    def all_models(self) -> list[Model]:
        """The models that could be fitted."""
        return [model for models in self.models.values() for model in models.values()]

    def widest(self, selection: str) -> Model | None:
        """Return the model that holds both blocks, or the markers if there are no clinical variables."""
        return self.models[selection].get("combined" if self.cohort.clinical else "molecular")

    @property
    def main_model(self) -> Model:
        """The model with every variable if the events can bear that, or else the one that LASSO chose."""
        bearable = self.cohort.n_events >= 5 * len(self.cohort.design.columns)
        options = [self.widest("none") if bearable else None, self.widest("lasso"), self.widest("none")]
        fitted = [model for model in (*options, *self.all_models) if model]
        return next((model for model in fitted if model.schoenfeld), fitted[0])

    def gain_of(self, model: Model) -> Gain:
        """Compare a model with the full clinical one, fold by fold."""
        return paired_gain(
            cross_validate(self.cohort.select("clinical"), **self.validating), model.validation
        )

    @cached_property
    def sound(self) -> Cohort:
        """The cohort with the terms that the primary test and the gain share."""
        return sound_terms(self.cohort)

    @cached_property
    def adjusted(self) -> CoxFit:
        """A model on those terms: with every marker if the events can bear it, or else those LASSO keeps."""
        cohort = self.sound
        if cohort.n_events >= 5 * len(cohort.design.columns):
            with suppress(InputError):  # Markers that differ as measured can share their ranks.
                return fit_cox(cohort, self.ties)
        chosen = lasso_select(cohort, unpenalised="clinical", ties=self.ties, rng=self.rng)
        kept = cohort.design.variables[chosen.coefficients != 0]
        try:
            return fit_cox(cohort.select([*cohort.clinical, *kept]), self.ties)
        except InputError:
            return fit_cox(cohort.select("clinical"), self.ties)

    @cached_property
    def drift(self) -> SchoenfeldTest | None:
        """The test of proportional hazards in that model, if it has a finite coefficient."""
        return _drift(self.adjusted)

    @cached_property
    def primary(self) -> ShuffleTest:
        """The one test on which the verdict rests."""
        return primary_test(self.sound, n_shuffles=self.n_shuffles, **self.shuffling)

    @cached_property
    def effect(self) -> EffectSize:
        """The cross-validated gain, with the clinical variables unpenalised and the markers shrunken."""
        return effect_size(self.sound, horizon=self.horizon, **self.validating)
