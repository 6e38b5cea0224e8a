"""The one record of who was left out, and why."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def no_exclusions() -> pd.DataFrame:
    """Start a record, with the columns ``reason`` and ``patients``."""
    return pd.DataFrame({"reason": np.array([], object), "patients": np.array([], int)})


def leave_out(
    count: int, reasons: Mapping[str, ArrayLike], earlier: pd.DataFrame | None = None
) -> tuple[np.ndarray, pd.DataFrame]:
    """Mark who of `count` patients stays, and add the others to the record, each under their first reason."""
    kept, rows = np.ones(count, bool), [] if earlier is None else [*map(tuple, earlier.to_numpy())]
    for reason, who in reasons.items():
        if (lost := kept & np.asarray(who, bool)).any():
            rows.append((reason, int(lost.sum())))
            kept &= ~lost
    return kept, pd.DataFrame(rows, columns=["reason", "patients"]) if rows else no_exclusions()
