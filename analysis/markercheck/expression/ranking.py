"""Ranks genes by how far apart they set the classes. Arrays are genes x samples; NaN is left out.

Leave-one-out, shuffled pilots and random sets wait on these ranks; SciPy's take several times as long.
"""

from collections.abc import Iterator

import numpy as np

from ..standardising import row_blocks


def centred_ranks(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each value's mid-rank in its row less the mean rank, and how many share that value.

    Both are zero for a missing value. Single precision holds these halves and counts exactly.
    """
    ranks, ties = np.empty(values.shape, np.float32), np.empty(values.shape, np.float32)
    for block in row_blocks(values):
        rows = values[block]
        order = (rows.argsort(axis=1) + np.arange(0, rows.size, rows.shape[1])[:, None]).ravel()
        ordered = rows.ravel()[order]
        opens_run = np.append(True, ordered[1:] != ordered[:-1])
        opens_run[:: rows.shape[1]] = True
        starts = np.flatnonzero(opens_run)
        lengths = np.diff(starts, append=rows.size)
        ranks[block].ravel()[order] = np.repeat(starts + lengths / 2, lengths)
        ties[block].ravel()[order] = np.repeat(lengths, lengths)
        seen = ~np.isnan(rows)
        ranks[block] -= (np.arange(0, rows.size, rows.shape[1]) + seen.sum(axis=1) / 2)[:, None]
        ranks[block] *= seen
        ties[block] *= seen
    return ranks, ties


def kruskal_from_sums(sums: np.ndarray, counts: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Compute H from each class's rank sum and size (classes x genes) and the summed squared ranks."""
    between = (sums**2 / np.maximum(counts, 1)).sum(axis=0)
    return (counts.sum(axis=0) - 1) * between / np.maximum(squares, 0.25)


class RankedGenes:
    """Every gene's ranks, kept so that the statistic is cheap to redo with other labels."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.ranks, self.ties = centred_ranks(values)
        self.squares = np.einsum("gs,gs->g", self.ranks, self.ranks, dtype=float)
        self.incomplete = np.flatnonzero(~self.ties.all(axis=1))

    def statistic(self, classes: np.ndarray) -> np.ndarray:
        """Return each gene's Kruskal-Wallis H, corrected for tied values.

        With two classes this is the square of the Wilcoxon rank-sum z.
        """
        return kruskal_from_sums(*self._sums_and_counts(classes), self.squares)

    def without_each_sample(self, positive: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the two-class statistics with each sample left out in turn, without sorting again.

        A sample's share of the rank sum is its rank among all less its rank in its own class.
        """
        sums, counts = self._sums_and_counts(positive)
        shares = self.ranks.copy()
        for block in row_blocks(self.values):
            for members in (positive, ~positive):
                shares[block, members] -= centred_ranks(self.values[block, members])[0]
        n_seen = counts.sum(axis=0)
        pairs = n_seen * (n_seen - 1)
        for sample, own in enumerate(positive.astype(int)):
            ties = self.ties[:, sample].astype(float)
            seen = ties > 0
            fewer = counts.copy()
            fewer[own] -= seen
            squares = self.squares - seen * (pairs - ties * (ties - 1)) / 4
            # Centred ranks sum to zero, so the two classes' sums differ only in sign.
            yield kruskal_from_sums(sums[own] - shares[:, sample], fewer, squares)

    def _sums_and_counts(self, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        members = (np.unique(classes)[:, None] == classes).astype(np.float32)
        counts = np.repeat(members.sum(axis=1, dtype=float)[:, None], len(self.ranks), axis=1)
        counts[:, self.incomplete] = members @ (self.ties[self.incomplete] > 0).T
        return (members @ self.ranks.T).astype(float), counts


def top_genes(statistic: np.ndarray, n_genes: int) -> np.ndarray:
    """Return the positions, in order, of the largest statistics; of tied genes the earlier are kept."""
    if n_genes >= len(statistic):
        return np.arange(len(statistic))
    cut = np.partition(statistic, -n_genes)[-n_genes]
    kept = statistic > cut
    kept[np.flatnonzero(statistic == cut)[: n_genes - np.count_nonzero(kept)]] = True
    return np.flatnonzero(kept)
