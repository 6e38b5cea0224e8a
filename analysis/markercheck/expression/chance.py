"""What chance alone earns: shuffled pilot labels, random gene sets, and the best of many tries."""

import numpy as np
import pandas as pd

from ..errors import check_count
from ..parallel import Seed, single_threaded
from ..shuffle.engine import ShuffleTest, compare_with_null, draw_from_streams
from .lssvm import fit_and_score
from .metrics import area_under_curve
from .ranking import RankedGenes, top_genes
from .result import Validation

MOST_DRAWS = 1_000_000


def permute_pilot_labels(
    check: Validation,
    *,
    n_permutations: int = 1000,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> ShuffleTest:
    """Rank and train again on shuffled pilot labels, and see how often the independent AUC is as good.

    Gamma keeps the value that `check` used, also if that was tuned. `rng`, `n_jobs` and `scheduler` are as
    in `shuffle_test`: one seed gives one answer, whatever the workers.
    """
    check_count("n_permutations", n_permutations, 1, MOST_DRAWS)
    ranked, (old, new) = RankedGenes(check.pair.pilot), check.pair.standardised
    recipe, labels, truth = check.recipe, check.pilot_truth, check.truth
    influence = None
    if recipe.classifier is None and recipe.n_genes >= len(old):
        # With no genes to choose, the scores are linear in the labels, so one fit serves every shuffle.
        with single_threaded():
            influence = fit_and_score(old, np.eye(len(labels)), new, recipe.gamma, recipe.kernel)

    def refit(shuffled: np.ndarray) -> np.ndarray:
        if influence is not None:
            return influence @ np.where(shuffled, 1.0, -1.0)
        chosen = top_genes(ranked.statistic(shuffled), recipe.n_genes)
        return recipe.scores(old.take(chosen, axis=0), shuffled, new.take(chosen, axis=0))

    def work(count: int, generator: np.random.Generator) -> np.ndarray:
        return area_under_curve(np.stack([refit(generator.permutation(labels)) for _ in range(count)]), truth)

    null = draw_from_streams(work, n_permutations, rng=rng, n_jobs=n_jobs, scheduler=scheduler)
    return compare_with_null(check.auc, null, "independent AUC", "pilot labels")


def _score_random_sets(
    check: Validation, size: int, count: int, generator: np.random.Generator
) -> np.ndarray:
    """Score the independent samples with sets drawn evenly from the genes that both cohorts have."""
    pool, (old, new) = check.pair.row_of_gene.to_numpy(), check.pair.standardised
    rows = pool[[generator.choice(len(pool), size, replace=False) for _ in range(count)]]
    # A few sets at a time stay in the processor's cache.
    step = max(1, 100_000 // (size * max(old.shape[1], new.shape[1])))
    stacks = (rows[start : start + step] for start in range(0, count, step))
    return np.concatenate([check.recipe.scores(old[each], check.pilot_truth, new[each]) for each in stacks])


def random_set_aucs(
    check: Validation,
    size: int,
    *,
    n_random: int = 1000,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> np.ndarray:
    """Return the independent AUC of `n_random` random sets of `size` genes, each trained on the pilot.

    The other options are those of `permute_pilot_labels`.
    """
    check_count("size", size, 1, len(check.pair.row_of_gene))
    check_count("n_random", n_random, 1, MOST_DRAWS)

    def work(count: int, generator: np.random.Generator) -> np.ndarray:
        return area_under_curve(_score_random_sets(check, size, count, generator), check.truth)

    return draw_from_streams(work, n_random, rng=rng, n_jobs=n_jobs, scheduler=scheduler)


def best_of_many(
    check: Validation,
    *,
    n_sets: int = 17,
    size: int = 25,
    n_rounds: int = 1000,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Measure what picking the winner on the test cohort earns when there is nothing to find.

    Each round trains `n_sets` random sets of `size` genes on the pilot and marks them against shuffled
    independent labels, which no model can predict. The other options are those of `permute_pilot_labels`.

    Returns
    -------
    DataFrame
        A row a round: the accuracy and AUC of one set named in advance, and the best of each.
    """
    check_count("size", size, 1, len(check.pair.row_of_gene))
    check_count("n_sets", n_sets, 1, 10_000)
    check_count("n_rounds", n_rounds, 1, MOST_DRAWS)

    def play(generator: np.random.Generator) -> list[float]:
        scores, truth = _score_random_sets(check, size, n_sets, generator), generator.permutation(check.truth)
        accuracy, auc = ((scores > 0) == truth).mean(axis=1), area_under_curve(scores, truth)
        return [accuracy[0], accuracy.max(), auc[0], auc.max()]

    def work(count: int, generator: np.random.Generator) -> list[list[float]]:
        return [play(generator) for _ in range(count)]

    rounds = draw_from_streams(work, n_rounds, rng=rng, n_jobs=n_jobs, scheduler=scheduler)
    return pd.DataFrame(rounds, columns=["one_accuracy", "best_accuracy", "one_auc", "best_auc"])


def seconds_to_fit(check: Validation, n_genes: int) -> float:
    """Guess the processor seconds of training on so many genes and scoring, to within a factor of two."""
    old, new = len(check.pilot_truth), len(check.truth)
    side = min(old, n_genes) if check.recipe.is_linear else old
    operations = n_genes * side * (old + 2 * new) + side**3
    return operations / 3e10 + n_genes * (old + new) * 2e-9
