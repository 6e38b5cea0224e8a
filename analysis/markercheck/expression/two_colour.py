"""From raw two-colour scans to one log ratio for each probe and sample."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..display import Shown
from ..errors import InputError, check_choice
from ..io.expression import Expression
from ..io.mage_tab import Hybridisations
from ..io.matrix import tidied
from ..io.scans import Scans

MIN_SPOTS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Normalised(Shown):
    """Two-colour arrays before and after normalisation.

    Attributes
    ----------
    intensity, raw, ratios : ndarray of shape (spots, arrays)
        A, the mean of log2 red and log2 green; M, log2 red minus log2 green; and M less its lowess
        curve. Dye swaps are not yet turned round.
    arrays : DataFrame
        For each array: its ``sample`` and that sample's ``dye``; the spots ``flagged`` as bad or blank and
        those at or below background (``dim``); the median M before (``bias``); and the correlation of
        its turned ratios with those of the sample's other arrays (``agreement``).
    expression : Expression
        Log2 of sample over reference, averaged over each sample's arrays and each probe's spots.
    """

    intensity: np.ndarray
    raw: np.ndarray
    ratios: np.ndarray
    arrays: pd.DataFrame
    expression: Expression

    @property
    def swapped_pair(self) -> tuple[int, int] | None:
        """The numbers of the first two arrays that hold one sample, in Cy5 and then in Cy3."""
        for _, dyes in self.arrays.groupby("sample", sort=False)["dye"]:
            if dyes.nunique() == 2:
                return int((dyes == "Cy5").idxmax()), int((dyes == "Cy3").idxmax())
        return None

    def _summary(self) -> str:
        return " ".join(self.expression.notes)

    def _table(self) -> pd.DataFrame:
        return self.arrays


def normalise_scans(scans: Scans, *, span: float = 0.3, dim_spots: str = "missing") -> Normalised:
    """Subtract the background, take log ratios, remove each array's lowess curve and average dye swaps.

    Each array is normalised alone, so no patient's values depend on another's. The ratios follow
    limma's ``normalizeWithinArrays(method="loess")``, and are tested to lie within 0.0001 of its.

    Parameters
    ----------
    scans : Scans
        From `read_scans`.
    span : float
        The share of the spots behind each point of the curve.
    dim_spots : {"missing", "half"}
        A spot at or below its background has no logarithm. It is missing on that array, or that
        channel is set to 0.5: limma's ``bc.method`` "subtract" and "half".
    """
    from statsmodels.nonparametric.smoothers_lowess import lowess

    check_choice("value for dim_spots", dim_spots, ("missing", "half"))
    if not 0.05 <= span <= 1:
        raise InputError(f"span must be from 0.05 to 1, not {span!r}.")
    signal = np.array([scans.red - scans.red_background, scans.green - scans.green_background])
    flagged, dim = np.isnan(signal).any(axis=0), (signal <= 0).any(axis=0)
    red, green = np.log2(np.maximum(signal, 0.5) if dim_spots == "half" else np.where(dim, np.nan, signal))
    intensity, raw = (red + green) / 2, red - green
    ratios = np.full_like(raw, np.nan)
    for at, usable in enumerate(np.isfinite(raw).T):
        a, m = intensity[usable, at], raw[usable, at]
        if len(np.unique(a)) < MIN_SPOTS:
            raise InputError(
                f"Array {at + 1} has under {MIN_SPOTS} distinct spots above background. Leave it out."
            )
        # As in R, lines are fitted every 1% of the range and joined.
        ratios[usable, at] = m - lowess(m, a, frac=span, it=3, delta=np.ptp(a) / 100, return_sorted=False)

    plan = scans.plan
    columns = {
        "sample": plan.arrays["sample"],
        "dye": plan.arrays["sign"].map({1: "Cy5", -1: "Cy3"}),
        "flagged": flagged.sum(axis=0),
        "dim": dim.sum(axis=0),
        "bias": np.nanmedian(raw, axis=0),
        "agreement": _agreement(ratios, plan),
    }
    arrays = pd.DataFrame(columns).set_axis(pd.RangeIndex(1, raw.shape[1] + 1, name="array"))
    notes = [
        f"{len(arrays)} two-colour arrays were normalised by lowess (span {span:g}) and averaged by sample. "
        f"Of {raw.size:,} spots, {flagged.sum():,} were flagged as bad or blank and {dim.sum():,} were at or "
        f"below background ({'left missing' if dim_spots == 'missing' else 'set to 0.5'})."
    ]
    if disagreeing := (arrays["agreement"] < 0).sum():
        notes.append(
            f"{disagreeing} arrays run against their replicates: check their dyes, or dye bias is strong."
        )
    probes = pd.Index(scans.spots["probe"])
    values = plan.average(pd.DataFrame(ratios, probes))
    symbols = scans.spots["gene"].set_axis(probes) if scans.spots["gene"].notna().any() else None
    expression = Expression(values, plan.samples.loc[values.columns], symbols, notes=tuple(notes))
    return Normalised(intensity, raw, ratios, arrays, tidied(expression))


def _agreement(ratios: np.ndarray, plan: Hybridisations) -> np.ndarray:
    turned, agreement = (ratios * plan.arrays["sign"].to_numpy()).T, np.full(len(plan.arrays), np.nan)
    for arrays in plan.arrays.groupby("sample").indices.values():
        for array in arrays:
            others = pd.DataFrame(turned[arrays[arrays != array]]).mean()
            agreement[array] = others.corr(pd.Series(turned[array]), min_periods=MIN_SPOTS)
    return agreement
