"""The shuffle test, the LASSO and cross-validation, beside Python's and R's tools.

Peers get their shuffles ready-made and standardised, outside their time. Ours are timed whole.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import lifelines
import numpy as np
import pandas as pd
from harness import Case, Timed
from scipy.stats import zscore
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from survival.regression import coxph_fit

import markercheck as mc
from markercheck.survival.lasso import penalty_folds
from markercheck.survival.problem import prepare

RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")
SIZES = [(100, 5), (100, 25), (700, 5), (1000, 50), (1000, 200), (10_000, 5), (10_000, 200)]


def normal_cohort(n, columns):
    """Simulate a third of the columns as clinical, two of which matter, and the rest as correlated noise."""
    rng, clinical = np.random.default_rng([n, columns]), max(2, columns // 3)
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
    ours = int(np.clip(2e7 // size, 20, 10_000))
    matrices = designs(cohort, int(np.clip(1e6 // size // max(1, len(cohort.molecular) // 20), 1, 100)))

    def same_fits(null, betas):
        risks = ((x * beta).sum(axis=1) for x, beta in zip(matrices, betas, strict=True))
        return same_c(null, [mc.concordance(cohort.time, cohort.event, risk).value for risk in risks])

    test = partial(null_distribution, cohort, ties=ties, n_shuffles=ours)
    theirs = partial(by_pypi_survival, cohort, matrices, ties)
    return Case(work, "PyPI survival, fit alone", test, theirs, same_fits, (ours, len(matrices)))


def shuffle_cases(cohort):
    work, ours, matrices = "A shuffle: Cox fit and c-index", 2000, designs(cohort, 100)

    def case(peer, theirs, count, tolerance=1e-6, ties="breslow"):
        test = partial(null_distribution, cohort, ties=ties, n_shuffles=ours)
        agree = partial(same_c, tolerance=tolerance)
        return Case(work, peer, test, partial(theirs, cohort, matrices[:count]), agree, (ours, count))

    # rms and lifelines stop so early by default that a few of the 40,000 pairs change sides.
    yield beside_fastest_peer(work, cohort, "breslow")
    if RSCRIPT:
        yield case("R coxph.fit and concordancefit", partial(by_r, "coxph.fit"), 100)
        yield case("R rms::cph", partial(by_r, "cph"), 100, tolerance=2e-4)
    yield case("scikit-survival", by_scikit_survival, 10)
    yield case("lifelines (Efron)", by_lifelines, 5, tolerance=2e-4, ties="efron")


def lasso_cases(cohort):
    ours, count = 200, 3
    matrices, drawn = designs(cohort, count), [mc.shuffled(cohort, index=k) for k in range(count)]

    def case(peer, theirs, agree):
        test = partial(null_distribution, cohort, selection="lasso", n_shuffles=ours)
        work = "A shuffle with LASSO repeated"
        return Case(work, peer, test, partial(theirs, cohort, matrices), agree, (ours, count))

    def same_path(_, paths):
        # Coxnet does not choose a penalty, so compare coefficients at one of its own.
        penalties = (path.alphas_[6] * len(cohort) for path in paths)
        fits = map(mc.lasso_select, drawn, penalties)
        ours = [fit.coefficients * fit.source.design.matrix.std(axis=0) for fit in fits]
        return np.allclose(ours, [path.coef_[:, 6] for path in paths], rtol=0, atol=2e-3)

    def same_penalty(_, penalties):
        # Grids differ, so their choice must lie within half a unit of the top of our profile.
        profiles = (mc.lasso_select(one).profile[::-1] for one in drawn)
        return all(
            np.interp(penalty, profile.penalty, profile.cv_likelihood) > profile.cv_likelihood.max() - 0.5
            for penalty, profile in zip(penalties, profiles, strict=True)
        )

    yield case("eleven Coxnet paths", partial(by_coxnet, folds=folds_of(cohort)), same_path)
    if RSCRIPT:
        yield case("R cv.glmnet", partial(by_r, "cv.glmnet"), same_penalty)
        yield case("R penalized::optL1", partial(by_r, "optL1"), same_penalty)


def side_by_side() -> Iterator[Case]:
    """Each kind of work on a cohort of the size of Verleyen's."""
    cohort = mc.simulate_cohort(339, 20, rng=20)
    yield from shuffle_cases(cohort)
    yield from lasso_cases(cohort)
    if RSCRIPT:
        yield Case(
            "Ten-fold cross-validation",
            "R rms::validate",
            lambda: mc.cross_validate(cohort, repeats=100).corrected,
            partial(by_r, "validate", cohort, [cohort.design.matrix]),
            lambda ours, theirs: abs(ours - theirs[0]) < 0.01,  # R draws other folds.
            (100, 10),
        )


def sizes() -> Iterator[Case]:
    """The plain shuffle, from small cohorts to large."""
    for (n, columns), ties in product(SIZES, ("breslow", "efron")):
        work = f"{n:,} patients and {columns} columns, with {ties.title()}'s ties"
        yield beside_fastest_peer(work, normal_cohort(n, columns), ties)
