"""Survival diagnostics and effect sizes, beside lifelines and scikit-survival."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
from harness import Case
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.utils import concordance_index

import markercheck as mc
from markercheck.survival.cross_validation import validation_folds

HORIZON = 365.5
HAS_SKSURV = find_spec("sksurv") is not None


def close(tolerance: float):
    return lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=tolerance)


def as_frame(cohort: mc.Cohort) -> pd.DataFrame:
    frame = pd.DataFrame(cohort.design.matrix, columns=cohort.design.columns)
    return frame.assign(time=cohort.time, event=cohort.event)


def at_a_horizon(n: int) -> Iterator[Case]:
    cohort = mc.simulate_cohort(n, 2, signal=0.3)
    # scikit-survival weighs an event that ties with a censoring differently, so these times have no ties.
    time, event = cohort.time + np.random.default_rng(0).uniform(0, 0.4, n), cohort.event
    chance = 1 - 0.7 ** np.exp(mc.fit_cox(cohort).risk)
    outcome = np.rec.fromarrays([event, time])

    def their_auc():
        from sksurv.metrics import cumulative_dynamic_auc

        return cumulative_dynamic_auc(outcome, outcome, chance, HORIZON, tied_tol=0)[0]

    def their_checks():
        from sksurv.metrics import brier_score

        for _, group in pd.DataFrame({"time": time, "event": event}).groupby(
            pd.qcut(chance, min(n // 60, 10), labels=False)
        ):
            KaplanMeierFitter().fit(group["time"], group["event"]).predict(HORIZON)
        return brier_score(outcome, outcome, 1 - chance, HORIZON)[1]

    yield Case(
        f"Kaplan-Meier curve, {n:,} patients",
        "lifelines",
        lambda: mc.kaplan_meier(time, event)["survival"].to_numpy(),
        lambda: KaplanMeierFitter().fit(time, event).survival_function_.to_numpy()[1:, 0],
        close(1e-9),
        2,
    )
    yield Case(
        f"Time-dependent AUC, {n:,} patients",
        "scikit-survival",
        lambda: mc.time_dependent_auc(time, event, chance, horizon=HORIZON),
        their_auc if HAS_SKSURV else None,
        close(1e-9),
        2,
    )
    yield Case(
        f"Brier score and calibration, {n:,} patients",
        "scikit-survival and lifelines",
        lambda: mc.check_predictions(time, event, chance, horizon=HORIZON).brier,
        their_checks if HAS_SKSURV else None,
        close(1e-9),
        2,
    )


def residuals(n: int) -> Case:
    cohort = mc.simulate_cohort(n)
    fit, frame = mc.fit_cox(cohort, "efron"), as_frame(cohort)
    peer = CoxPHFitter().fit(frame, "time", "event", fit_options={"precision": 1e-10})
    return Case(
        f"Schoenfeld residuals and tests, {n:,} x 31",
        "lifelines, residuals alone",
        lambda: (mc.schoenfeld_test(fit).residuals - fit.coefficients).std(),
        lambda: peer.compute_residuals(frame, "scaled_schoenfeld").std(),
        lambda ours, theirs: np.allclose(ours, theirs, rtol=1e-3),
        2,
    )


def gains() -> Iterator[Case]:
    old, new = (mc.simulate_cohort(signal=0.3, clinical=["age", "stage"], rng=seed) for seed in (0, 1))

    def their_gain(training: mc.Cohort, test: mc.Cohort) -> float:
        values = []
        for block in ("clinical", "all"):
            model = CoxPHFitter().fit(as_frame(training.select(block)), "time", "event")
            risk = model.predict_log_partial_hazard(as_frame(test))
            values.append(concordance_index(test.time, -risk, test.event))
        return values[1] - values[0]

    fold = validation_folds(old.observed, 10, 0, 0)
    options = {"selection": None, "ties": "efron"}
    yield Case(
        "Cross-validated gain in c-index, 339 x 24",
        "lifelines",
        lambda: mc.effect_size(old, repeats=1, n_jobs=1, **options).gain.value,
        lambda: np.mean([their_gain(old.take(fold != k), old.take(fold == k)) for k in range(10)]),
        close(1e-3),
        2,
    )
    straight = replace(old, terms=dict.fromkeys(old.data.select_dtypes("number"), "linear"))  # As the peer's.
    yield Case(
        "Gain of frozen models in a new cohort, 339 x 24",
        "lifelines",
        lambda: mc.validate_added_value(straight, new, scaling="training", **options).gain.value,
        lambda: their_gain(old, new),
        close(1e-3),
        2,
    )


def cases() -> Iterator[Case]:
    for n in (339, 100_000):
        yield from at_a_horizon(n)
    yield from (residuals(n) for n in (339, 10_000))
    yield from gains()
