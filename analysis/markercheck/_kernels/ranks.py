"""Ranks among some of the patients, by counting along values that were sorted once."""

from .algebra import Array
from .compiler import entry


@entry
def score_ranks(values: Array, order: Array, among: Array, tables: Array, plan: Array, out: Array) -> None:
    """Look up each patient's score by how many marked patients lie below, plus how many lie up to, them.

    For each row of `order`, `plan` names a row of `values`, of `tables` and of `out`. Gaps are sorted last.
    """
    for row in range(len(order)):
        known, table, scores = values[plan[row, 0]], tables[plan[row, 1]], out[plan[row, 2]]
        place, first, below, up_to = order[row], 0, 0, 0
        for k in range(len(place)):
            value = known[place[k]]
            up_to += among[place[k]]
            if k + 1 == len(place) or known[place[k + 1]] != value:
                scores[place[k]] = score = table[below + up_to] if value == value else value
                for tied in range(first, k):
                    scores[place[tied]] = score
                first, below = k + 1, up_to
