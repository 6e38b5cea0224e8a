"""Units of time, and times that only rounding error tells apart."""

import numpy as np

DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}


def time_factor(old: str, new: str) -> float | None:
    """Give what turns times in one unit into the other; None unless both are days, weeks, months or years."""
    before, after = (DAYS_IN.get(unit.casefold().removesuffix("s")) for unit in (old, new))
    return before / after if before and after else None


def tie_close_times(time: np.ndarray) -> np.ndarray:
    """Make times equal that differ only in their last digits, as R's ``timefix`` does.

    Subtracting dates leaves such times. All take the roundest value among them, which a horizon can match.
    """
    ordered = np.sort(time)
    apart = ordered[1:] - ordered[:-1] > 1e-12 + 1.5e-8 * abs(ordered[:-1])
    if not (~apart & (ordered[1:] != ordered[:-1])).any():
        return time
    starts = np.flatnonzero(np.append(True, apart))
    ends = np.append(starts[1:], len(time))
    lowest, roundest = ordered[starts], ordered[starts]
    for group in np.flatnonzero(lowest != ordered[ends - 1]):
        roundest[group] = min(np.unique(ordered[starts[group] : ends[group]]), key=lambda t: len(str(t)))
    return roundest[lowest.searchsorted(time, "right") - 1]
