"""A measure with its standard error and its 95% limits."""

from typing import NamedTuple

import numpy as np

Z_95 = 1.959963984540054

Limits = tuple[float, float, float]  # The estimate, and its lower and upper limits.
UNKNOWN = np.nan, np.nan, np.nan


class Estimate(NamedTuple):
    """A measure, and each patient's effect on it: the infinitesimal jackknife.

    `unseen` is variance to add for the kinds of patient that a small sample may lack.
    """

    value: float
    influence: np.ndarray
    unseen: float = 0

    @property
    def error(self) -> float:
        """The standard error."""
        return float(np.sqrt(np.square(self.influence).sum() + self.unseen))

    @property
    def limits(self) -> Limits:
        """The estimate with Wald's limits."""
        return self.value, self.value - Z_95 * self.error, self.value + Z_95 * self.error

    def less(self, other: "Estimate") -> "Estimate":
        """Subtract an estimate from the same patients."""
        unseen = max(self.unseen, other.unseen)
        return Estimate(self.value - other.value, self.influence - other.influence, unseen)
