"""Shows how far a pilot's estimate of itself strays from the independent result."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from ..errors import check_count
from ..parallel import Seed
from ..shuffle.engine import draw_from_streams
from .chance import MOST_DRAWS
from .metrics import Performance
from .ranking import RankedGenes, top_genes
from .result import Validation


def optimism_by_size(
    check: Validation,
    sizes: Sequence[int],
    *,
    n_repeats: int = 50,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Draw smaller pilots from the pilot of `check`, and estimate each one's accuracy three ways.

    Every small pilot is half one class and half the other, and is used with its real labels and with
    those labels shuffled. There are `n_repeats` for each of `sizes`, which go up to twice the smaller class;
    an odd one is rounded down. The other options are those of `permute_pilot_labels`.

    Returns
    -------
    DataFrame
        By ``size``, ``repeat`` and ``labels`` (real or shuffled), the balanced accuracy of leave-one-out
        with genes chosen ``outside`` the folds, with genes chosen ``inside`` them, and in the
        ``independent`` cohort.
    """
    check_count("n_repeats", n_repeats, 1, MOST_DRAWS)
    for size in sizes:
        check_count("A pilot size", size, 4, 2 * int(np.bincount(check.pilot_truth).min()))
    generator = np.random.default_rng(rng)
    repeat = partial(draw_from_streams, batch=5, rng=generator, n_jobs=n_jobs, scheduler=scheduler)
    results = [repeat(partial(_draw_pilots, check, size), n_repeats) for size in sizes]
    index = pd.MultiIndex.from_product(
        [sizes, range(n_repeats), ["real", "shuffled"]], names=["size", "repeat", "labels"]
    )
    return pd.DataFrame(np.concatenate(results), index, ["outside", "inside", "independent"])


def _draw_pilots(
    check: Validation, size: int, count: int, generator: np.random.Generator
) -> list[list[float]]:
    recipe, truth, rows = check.recipe, check.pilot_truth, []
    for _ in range(count):
        halves = [
            generator.choice(np.flatnonzero(side), size // 2, replace=False) for side in (truth, ~truth)
        ]
        samples = np.concatenate(halves)
        values = check.pair.pilot.take(samples, axis=1)
        ranked = RankedGenes(values)
        for labels in (truth[samples], generator.permutation(truth[samples])):
            chosen = top_genes(ranked.statistic(labels), recipe.n_genes)
            outside = recipe.leave_one_out(values[chosen], labels)
            inside = recipe.leave_one_out(values, labels, ranked=ranked)
            independent = recipe.raw_scores(values[chosen], labels, check.pair.independent[chosen])
            marked = (outside, labels), (inside, labels), (independent, check.truth)
            rows.append(
                [Performance(pd.Series(scores), who, "", "").balanced_accuracy for scores, who in marked]
            )
    return rows
