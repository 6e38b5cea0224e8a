"""Counts or weighs the concordant pairs behind the c-index and the AUC."""

from typing import NamedTuple

import numpy as np

from .algebra import Array, dot
from .bundles import bundle
from .compiler import entry, kernel, summing
from .lanes import larger, smaller
from .likelihood import RiskSets

_FEW = 120  # Among so few patients, looking at every pair is quicker than sorting.


@bundle
class Tally(NamedTuple):
    """Counts for each patient, and the arrays needed to get them."""

    below: Array  # The weight of those within reach who have a lower risk.
    equal: Array  # Of those with the same risk.
    among: Array  # Of them all.
    order: Array
    leaf: Array
    counts: Array
    tree: Array  # By node: the weight under it. Node k has children 2k and 2k + 1.


def new_tally(n: int) -> Tally:
    """Make the arrays for n patients."""
    working = *np.zeros((2, n), np.uint32), np.zeros(2 * n + 1, np.uint32), np.zeros(4 * n)
    return Tally(*np.zeros((3, n)), *working)


@summing
def _count_directly(risk: Array, weight: Array, reach: Array, start: int, tally: Tally) -> None:
    for i in range(len(risk)):
        below = equal = among = 0.0
        for k in range(reach[i]):
            below += weight[k] * (risk[k] < risk[i])
            equal += weight[k] * (risk[k] == risk[i])
            among += weight[k]
        tally.below[start + i], tally.equal[start + i], tally.among[start + i] = below, equal, among


@kernel
def _sort(risk: Array, order: Array, bucket: Array, counts: Array) -> None:
    """Deal the patients into buckets of equal width, and finish with Shell's sort, which has little to do."""
    n, low, high = len(risk), np.inf, -np.inf
    for i in range(n):
        low, high = smaller(risk[i], low), larger(risk[i], high)
    counts[: 2 * n + 1] = 0
    for i in range(n):
        bucket[i] = smaller((risk[i] - low) * (2 * n / (high - low)), 2 * n)
        counts[bucket[i]] += 1
    place = fullest = 0
    for k in range(2 * n + 1):
        place, counts[k], fullest = place + counts[k], place, max(fullest, counts[k])
    for i in range(n):
        order[counts[bucket[i]]] = i
        counts[bucket[i]] += 1
    gap = fullest // 4 + 2  # Nobody is further from their place than their bucket is long.
    while gap > 1:
        gap = gap * 4 // 9 | 1
        for i in range(gap, n):
            patient, place = order[i], i
            while place >= gap and risk[order[place - gap]] > risk[patient]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = patient


@kernel
def _count_by_tree(risk: Array, weight: Array, reach: Array, start: int, tally: Tally) -> None:
    """Enter the patients one by one into a tree whose leaves are the distinct risks, in order."""
    order, leaf, tree = tally.order, tally.leaf, tally.tree
    _sort(risk, order, leaf, tally.counts)
    entered, depth = 0, int(np.log2(len(risk))) + 1
    leaf[order[0]] = node = 1 << depth
    for i in range(1, len(risk)):
        leaf[order[i]] = node = node + (risk[order[i]] > risk[order[i - 1]])
    tree[: node + 1] = 0.0
    for i in range(len(risk)):
        while entered < reach[i]:
            for level in range(depth + 1):
                tree[leaf[entered] >> level] += weight[entered]
            entered += 1
        below, compared = 0.0, reach[i] > 0
        for level in range(depth * compared):
            node = leaf[i] >> level
            below += tree[node ^ 1] * (node & 1)  # A right child lies above all of its sibling.
        tally.below[start + i], tally.equal[start + i] = below, tree[leaf[i]] * compared
        tally.among[start + i] = tree[1] * compared


@entry
def count_pairs(risk: Array, weight: Array, reach: Array, starts: Array, tally: Tally) -> None:
    """For each patient i, look at the first ``reach[i]`` rows of the stratum, and fill the tally's sums.

    Within a stratum `reach` must never fall, except to zero.
    """
    for stratum in range(len(starts) - 1):
        rows = slice(starts[stratum], starts[stratum + 1])
        if len(risk[rows]) <= _FEW:
            _count_directly(risk[rows], weight[rows], reach[rows], starts[stratum], tally)
        else:
            _count_by_tree(risk[rows], weight[rows], reach[rows], starts[stratum], tally)


@entry
def c_index(risk: Array, member: Array, sets: RiskSets, tally: Tally) -> float:
    """Give Harrell's c among the members, or NaN if no pair of them can be compared."""
    count_pairs(risk, member, sets.outlived_by, sets.starts, tally)
    n = len(risk)
    return (dot(tally.below, member, n) + dot(tally.equal, member, n) / 2) / dot(tally.among, member, n)
