"""The shuffle tests, the LASSO and cross-validation for each kind of outcome, beside Python's and R's tools.

Peers get their shuffles ready-made and standardised, outside their time. Ours are timed whole.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from unittest import mock

import lifelines
import numpy as np
import pandas as pd
from harness import Case, Timed, pooled
from scipy.stats import monte_carlo_test, zscore
from sklearn.linear_model import LogisticRegression
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from survival.regression import coxph_fit

import markercheck as mc
from markercheck.shuffle.adjustment import adjust_for_record
from markercheck.survival.lasso import penalty_folds
from markercheck.survival.problem import prepare

RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")
SIZES = [(100, 5), (100, 25), (700, 5), (1000, 50), (1000, 200), (10_000, 5), (10_000, 200)]
SMALL_AND_LARGE = [(339, 31), (5000, 100)]
SEEDS = (101, 102)


def normal_cohort(n, columns, seed):
    """Simulate a third of the columns as clinical, two of which matter, and the rest as correlated noise."""
    rng, clinical = np.random.default_rng([n, columns, seed]), max(2, columns // 3)
    x = rng.normal(size=(n, columns))
    x[:, clinical:] += 0.6 * rng.normal(size=(n, 1))
    onset, censoring = rng.exponential(np.exp(-0.5 * x[:, 0] - 0.3 * x[:, 1])), rng.exponential(3, n)
    names = tuple(f"x{j}" for j in range(columns))
    time = np.ceil(700 * np.minimum(onset, censoring))
    return mc.Cohort(
        pd.DataFrame(x, columns=names), time, onset < censoring, names[:clinical], names[clinical:]
    )


def designs(cohort, count):
    return [np.ascontiguousarray(zscore(mc.shuffled(cohort, index=k).design.matrix)) for k in range(count)]


def folds_of(cohort):
    problem = prepare(cohort, "breslow")
    return problem.unsorted(penalty_folds(problem, 0))


def by_r(tool, cohort, matrices):
    outcome = {"time": cohort.time, "event": cohort.event * 1, "fold": folds_of(cohort)}
    copies = [pd.DataFrame({"copy": k} | outcome).join(pd.DataFrame(x)) for k, x in enumerate(matrices)]
    with tempfile.TemporaryDirectory() as folder:
        pd.concat(copies).to_csv(path := Path(folder, "copies.csv"), index=False)
        command = [RSCRIPT, Path(__file__).with_name("peers.R"), tool, path]
        printed = subprocess.check_output(command, text=True)
    return Timed(**json.loads(printed.splitlines()[-1]))


def by_pypi_survival(cohort, matrices, ties):
    status = cohort.event.astype(np.int32)
    return [coxph_fit(cohort.time, status, x, method=ties).coefficients for x in matrices]


def by_scikit_survival(cohort, matrices):
    y = np.rec.fromarrays([cohort.event, cohort.time])
    return [CoxPHSurvivalAnalysis().fit(x, y).score(x, y) for x in matrices]


def by_lifelines(cohort, matrices):
    frames = (pd.DataFrame(x).rename(columns=str).assign(t=cohort.time, e=cohort.event) for x in matrices)
    return [lifelines.CoxPHFitter().fit(frame, "t", "e").concordance_index_ for frame in frames]


def by_coxnet(cohort, matrices, folds):
    y, paths = np.rec.fromarrays([cohort.event, cohort.time]), []
    for x in matrices:
        paths.append(CoxnetSurvivalAnalysis(n_alphas=30, alpha_min_ratio=0.01, l1_ratio=1.0).fit(x, y))
        for fold in range(10):
            CoxnetSurvivalAnalysis(alphas=paths[-1].alphas_, l1_ratio=1.0).fit(
                x[folds != fold], y[folds != fold]
            )
    return paths


def null_distribution(cohort, **options):
    return mc.shuffle_test(cohort, **options).null_distribution


def same_c(null, values, tolerance=1e-6):
    return np.allclose(null[: len(values)], values, rtol=0, atol=tolerance)


def beside_fastest_peer(work, cohort, ties):
    size = cohort.design.matrix.size
    ours = int(np.clip(5e7 // size, 20, 10_000))
    matrices = designs(cohort, int(np.clip(1e6 // size // max(1, len(cohort.molecular) // 20), 1, 100)))

    def same_fits(null, betas):
        risks = ((x * beta).sum(axis=1) for x, beta in zip(matrices, betas, strict=True))
        return same_c(null, [mc.concordance(cohort.time, cohort.event, risk).value for risk in risks])

    test = partial(null_distribution, cohort, ties=ties, n_shuffles=ours)
    theirs = partial(by_pypi_survival, cohort, matrices, ties)
    return Case(work, "PyPI survival, fit alone", test, theirs, same_fits, (ours, len(matrices)))


def shuffle_cases(cohort):
    work, ours, matrices = "A shuffle: Cox fit and c-index", 2000, designs(cohort, 25)

    def case(peer, theirs, count, tolerance=1e-6, ties="breslow"):
        test = partial(null_distribution, cohort, ties=ties, n_shuffles=ours)
        agree = partial(same_c, tolerance=tolerance)
        return Case(work, peer, test, partial(theirs, cohort, matrices[:count]), agree, (ours, count))

    # rms and lifelines stop so early by default that a few of the 40,000 pairs change sides.
    yield beside_fastest_peer(work, cohort, "breslow")
    if RSCRIPT:
        yield case("R coxph.fit and concordancefit", partial(by_r, "coxph.fit"), 25)
        yield case("R rms::cph", partial(by_r, "cph"), 25, tolerance=2e-4)
    yield case("scikit-survival", by_scikit_survival, 3)
    yield case("lifelines (Efron)", by_lifelines, 2, tolerance=2e-4, ties="efron")


def lasso_cases(cohort):
    ours, matrices, drawn = 200, designs(cohort, 10), [mc.shuffled(cohort, index=k) for k in range(10)]

    def case(peer, theirs, agree, count):
        test = partial(null_distribution, cohort, selection="lasso", n_shuffles=ours)
        work = "A shuffle with LASSO repeated"
        return Case(work, peer, test, partial(theirs, cohort, matrices[:count]), agree, (ours, count))

    def same_path(_, paths):
        # Coxnet does not choose a penalty, so compare coefficients at one of its own.
        penalties = (path.alphas_[6] * len(cohort) for path in paths)
        fits = map(mc.lasso_select, drawn, penalties)
        ours = [fit.coefficients * fit.source.design.matrix.std(axis=0) for fit in fits]
        return np.allclose(ours, [path.coef_[:, 6] for path in paths], rtol=0, atol=2e-3)

    def same_penalty(_, penalties):
        # Grids differ, so their choice must lie within half a unit of the top of our profile.
        profiles = (mc.lasso_select(one).profile[::-1] for one in drawn[: len(penalties)])
        return all(
            np.interp(penalty, profile.penalty, profile.cv_likelihood) > profile.cv_likelihood.max() - 0.5
            for penalty, profile in zip(penalties, profiles, strict=True)
        )

    yield case("eleven Coxnet paths", partial(by_coxnet, folds=folds_of(cohort)), same_path, 10)
    if RSCRIPT:
        yield case("R cv.glmnet", partial(by_r, "cv.glmnet"), same_penalty, 3)
        yield case("R penalized::optL1", partial(by_r, "optL1"), same_penalty, 1)


def validation_cases(cohort):
    if RSCRIPT:
        yield Case(
            "Ten-fold cross-validation",
            "R rms::validate",
            lambda: mc.cross_validate(cohort, repeats=100).corrected,
            partial(by_r, "validate", cohort, [cohort.design.matrix]),
            lambda ours, theirs: abs(ours - theirs[0]) < 0.01,  # R draws other folds.
            (100, 10),
        )


def at_size(peer, cohort):
    return "{}; {:,} patients and {} columns".format(peer, *cohort.design.matrix.shape)


def primary_case(cohort):
    """No other tool has this test, so SciPy gets our statistic. Both start from the adjusted markers."""
    adjusted = adjust_for_record(cohort, "breslow")
    with mock.patch("markercheck.shuffle.primary.monte_carlo", lambda scorer, *_: scorer):
        scorer = mc.primary_test(adjusted)
    markers, starts, count = scorer.deck.moving.T, scorer.deck.starts, 2000
    squares, rng = markers**2, np.random.default_rng(0)

    def draw(size):
        groups = (np.tile(np.arange(*ends), (size[0], 1)) for ends in pairwise(starts))
        return np.hstack([rng.permuted(group, axis=1) for group in groups])

    def statistic(order, axis):
        rows = scorer.actual[:, None] if order.ndim == 1 else scorer.dealt.take(order, axis=1)
        return scorer.pool((rows[:2] @ markers) ** 2 / (rows[2:] @ squares)).reshape(order.shape[:-1])

    def same_test(ours, theirs):  # SciPy draws other shuffles.
        return np.isclose(ours.statistic, theirs.statistic) and abs(ours.pvalue - theirs.pvalue) < 0.05

    options = {"vectorized": True, "n_resamples": count, "batch": 100, "alternative": "greater"}
    theirs = partial(monte_carlo_test, np.arange(len(markers)), draw, statistic, **options)
    peer, ours = at_size("SciPy monte_carlo_test, vectorised", cohort), partial(mc.primary_test, adjusted)
    return Case(
        "A shuffle of the primary test, once the markers are adjusted",
        peer,
        ours,
        theirs,
        same_test,
        (10_000, count),
    )


def yes_no_case(cohort):
    early = cohort.event & (cohort.time < np.median(cohort.time))
    cohort = replace(cohort, time=np.ones(len(cohort)), event=early, yes_no=True)
    matrices, ours = designs(cohort, 5), int(5e7 // cohort.design.matrix.size)
    logistic = partial(LogisticRegression, C=np.inf, solver="newton-cholesky")

    def same_fits(null, fits):  # By default it stops so early that a few pairs change sides.
        risks = (fit.decision_function(x) for fit, x in zip(fits, matrices, strict=True))
        return same_c(null, [mc.concordance(cohort.time, cohort.event, risk).value for risk in risks], 2e-4)

    return Case(
        "A shuffle: logistic fit and AUC",
        at_size("scikit-learn, fit alone", cohort),
        partial(null_distribution, cohort, n_shuffles=ours),
        lambda: [logistic().fit(x, early) for x in matrices],
        same_fits,
        (ours, len(matrices)),
    )


def competing_case(cohort):
    other = cohort.event & (np.random.default_rng(0).random(len(cohort)) < 0.4)
    cohort = replace(cohort, event=cohort.event & ~other, competing=other)
    causes, repeats = (cohort, cohort.for_competing_event()), int(np.clip(5e6 // cohort.data.size, 1, 100))
    folds = mc.cross_validate(cohort, repeats=1).assignments[0]
    training = [cause.take(folds != fold) for cause in causes for fold in range(10)]
    matrices = [np.ascontiguousarray(part.design.matrix) for part in training]
    return Case(
        "Ten-fold cross-validation of both competing events' models",
        at_size("PyPI survival, fits alone", cohort),
        lambda: [mc.cross_validate(cause, repeats=repeats).coefficients[0] for cause in causes],
        lambda: [by_pypi_survival(part, [x], "breslow") for part, x in zip(training, matrices, strict=True)],
        lambda ours, theirs: np.allclose(np.vstack(ours), np.vstack(theirs), rtol=0, atol=1e-5),
        (repeats, 1),
    )


def side_by_side() -> Iterator[Case]:
    """Each kind of work on four cohorts of the size of Verleyen's, then the other tests and outcomes."""
    cohorts = [mc.simulate_cohort(339, 20, rng=seed) for seed in SEEDS]
    cohorts += [normal_cohort(339, 31, seed) for seed in SEEDS]
    for cases in (shuffle_cases, lasso_cases, validation_cases):
        yield from map(pooled, zip(*map(cases, cohorts), strict=True))
    for case, size in product((primary_case, yes_no_case, competing_case), SMALL_AND_LARGE):
        yield pooled([case(normal_cohort(*size, seed)) for seed in SEEDS])


def sizes() -> Iterator[Case]:
    """The plain shuffle, from small cohorts to large."""
    for (n, columns), ties in product(SIZES, ("breslow", "efron")):
        work = f"{n:,} patients and {columns} columns, with {ties.title()}'s ties"
        yield pooled([beside_fastest_peer(work, normal_cohort(n, columns, seed), ties) for seed in SEEDS])
