"""Independent validation, against the same work written with SciPy and scikit-learn."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from harness import Case
from scipy import stats
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_auc_score

import markercheck as mc
from markercheck.io.expression import Expression

TASK = {"label": "class", "positive": "a", "hgnc": False}
LOOP = "SciPy and scikit-learn loop"


def simulate(name: str, n: int, probes: int) -> Expression:
    values = np.random.default_rng([n, ord(name[0])]).normal(size=(probes, n))
    values[:100, ::3] += 1
    ids = [f"{name}{i}" for i in range(n)]
    classes = pd.DataFrame({"class": np.resize(list("abb"), n)}, ids)
    return Expression(pd.DataFrame(values, [f"P{i:05}" for i in range(probes)], ids, copy=False), classes)


def arrays(cohort: Expression) -> tuple[np.ndarray, np.ndarray]:
    return np.ascontiguousarray(cohort.values.T), (cohort.samples["class"] == "a").to_numpy()


def ridge(train: np.ndarray, positive: np.ndarray, test: np.ndarray) -> np.ndarray:
    mean, sd = train.mean(axis=0), train.std(axis=0, ddof=1)
    return RidgeClassifier(alpha=1).fit((train - mean) / sd, positive).decision_function((test - mean) / sd)


def best(train: np.ndarray, positive: np.ndarray) -> np.ndarray:
    u = stats.mannwhitneyu(train[positive], train[~positive], method="asymptotic").statistic
    return np.argsort(-np.abs(u - positive.sum() * (~positive).sum() / 2), kind="stable")[:3000]


def pipeline(train: np.ndarray, positive: np.ndarray, test: np.ndarray) -> np.ndarray:
    genes = best(train, positive)
    return ridge(train[:, genes], positive, test[:, genes])


def leave_one_out(values: np.ndarray, positive: np.ndarray, fit=pipeline, folds=None) -> np.ndarray:
    others = ~np.eye(len(positive), dtype=bool)[:folds]
    return np.concatenate([fit(values[kept], positive[kept], values[~kept]) for kept in others])


def same_start(ours, theirs) -> bool:
    """The peer may do only the first few units of the work."""
    return np.allclose(np.asarray(ours)[: len(theirs)], theirs, atol=1e-6)


def stream() -> np.random.Generator:
    return np.random.default_rng(0).spawn(1)[0]


def cases_for(n: int, m: int) -> Iterator[Case]:
    pilot, independent = simulate("pilot", n, 21_372), simulate("new", m, 21_372)
    (train, positive), (test, truth) = arrays(pilot), arrays(independent)
    check = mc.validate_classifier(pilot, independent, **TASK)
    size = f"{n} + {m} samples x 21,372 probes"

    def shuffled_pilots() -> list[float]:
        rng = stream()
        return [roc_auc_score(truth, pipeline(train, rng.permutation(positive), test)) for _ in range(3)]

    def random_sets(genes: int) -> list[float]:
        rng = stream()
        draws = (rng.choice(train.shape[1], genes, replace=False) for _ in range(50))
        return [roc_auc_score(truth, ridge(train[:, g], positive, test[:, g])) for g in draws]

    yield Case(
        f"Leave-one-out with re-ranking, a fold, {n} x 21,372",
        LOOP,
        lambda: replace(check).leave_one_out.scores,
        partial(leave_one_out, train, positive, folds=4),
        same_start,
        10,
        (n, 4),
    )
    for genes in (25, 100):
        ours = partial(mc.random_set_aucs, check, genes, n_random=1000)
        work = f"Random set of {genes} genes, {n} + {m} samples"
        yield Case(work, "scikit-learn loop", ours, partial(random_sets, genes), same_start, 20, (1000, 50))
    yield Case(
        f"Permuted pilot labels, {size}",
        LOOP,
        lambda: mc.permute_pilot_labels(check, n_permutations=100).null_distribution,
        shuffled_pilots,
        same_start,
        2,
        (100, 3),
    )
    yield Case(
        f"validate_classifier, {size}",
        "SciPy and scikit-learn, with no matching or checks",
        lambda: mc.validate_classifier(pilot, independent, **TASK).scores,
        partial(pipeline, train, positive, test),
        same_start,
        1,
    )


def simulation_cases() -> Iterator[Case]:
    pilot, independent = simulate("pilot", 20, 5000), simulate("new", 45, 5000)
    (train, positive), (test, truth) = arrays(pilot), arrays(independent)
    check = mc.validate_classifier(pilot, independent, **TASK)

    def winner() -> list[list[float]]:
        rng = stream()
        draws = [rng.choice(5000, 25, replace=False) for _ in range(17)]
        scores, shuffled = [ridge(train[:, g], positive, test[:, g]) for g in draws], rng.permutation(truth)
        aucs = [roc_auc_score(shuffled, score) for score in scores]
        return [[aucs[0], max(aucs)]]

    def optimism() -> list[list[float]]:
        rng, rows = stream(), []
        picked = np.concatenate(
            [rng.choice(np.flatnonzero(s), 7, replace=False) for s in (positive, ~positive)]
        )
        values = train[picked]
        for labels in (positive[picked], rng.permutation(positive[picked])):
            outside = leave_one_out(values[:, best(values, labels)], labels, ridge)
            results = (
                (outside, labels),
                (leave_one_out(values, labels), labels),
                (pipeline(values, labels, test), truth),
            )
            rows.append([((s[t] > 0).mean() + (s[~t] <= 0).mean()) / 2 for s, t in results])
        return rows

    yield Case(
        "Best of 17 random sets, a round",
        "scikit-learn loop",
        lambda: mc.best_of_many(check, n_rounds=50)[["one_auc", "best_auc"]],
        winner,
        same_start,
        2,
        (50, 1),
    )
    sets = {f"set {k}": pilot.values.index[20 * k : 20 * k + 20] for k in range(3)}

    def gene_sets() -> list[float]:
        rng, columns = stream(), [np.arange(20 * k, 20 * k + 20) for k in range(3)]
        columns += [rng.choice(5000, 20, replace=False) for _ in range(100)]
        return [roc_auc_score(truth, ridge(train[:, g], positive, test[:, g])) for g in columns][:3]

    yield Case(
        "Three gene sets against 100 random ones",
        "scikit-learn loop, without the tuned AUC",
        lambda: mc.validate_gene_sets(check, sets, n_random=100)["auc"],
        gene_sets,
        same_start,
        2,
    )
    ours = partial(mc.optimism_by_size, check, [14], n_repeats=1)
    yield Case("Optimism of a pilot of 14 x 5,000", LOOP, ours, optimism, same_start, 2)


def cases() -> Iterator[Case]:
    yield from cases_for(20, 49)
    yield from cases_for(100, 120)
    yield from simulation_cases()
