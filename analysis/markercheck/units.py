"""Whether new patients' values are in the units of the training patients'."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .errors import InputError, name_some
from .model_file import Characteristic, Summary


class Gap(NamedTuple):
    """How far two cohorts' values may lie apart: the medians in spreads, and the spreads as a ratio."""

    shift: float
    ratio: float


# A spread is about 1.3 standard deviations.
UNLIKE = Gap(0.4, 2)  # Other patients could explain it, and so could another assay.
OTHER_ASSAY = Gap(1.5, 4)  # Many values lie where the training patients had none.
OTHER_UNIT = Gap(4, 8)
_RUNS = [int(digit * length) for digit in "789" for length in range(2, 9)]
MISSING_CODES = [*_RUNS, *(-run for run in _RUNS), 9, -9, -1, 99.9, 999.9, 997, 998, 9998]
_FEW = 5  # Fewer patients than this may all be extreme.
_OUTLINE = ["middle", "differing", "spread", "code"]


def outline(values: np.ndarray) -> np.ndarray:
    """Give each row's median, how many values differ from it, and the distance that four in five keep to.

    Unlike a mean and a standard deviation these ignore a wild value, and unlike quartiles they also
    describe a variable that is mostly zero. The code is the lower value of one that has only two.
    """

    def quantile(rows: np.ndarray, share: float) -> np.ndarray:
        place = share * ((~np.isnan(rows)).sum(axis=1) - 1)
        return np.sort(rows)[np.arange(len(rows)), place.astype(int)]

    middle = quantile(values, 0.5)
    distances = np.abs(values - middle[:, None])
    count = (distances > 0).sum(axis=1)
    spread = quantile(np.where((distances > 0) & (count > 1)[:, None], distances, np.nan), 0.8)
    code = np.where((np.diff(np.sort(values)) > 0).sum(axis=1) == 1, quantile(values, 0), np.nan)
    return np.column_stack([middle, count, spread, code])


def _outlines(cohort: pd.DataFrame | Summary | None) -> pd.DataFrame:
    if isinstance(cohort, pd.DataFrame):
        numbers = cohort.select_dtypes("number")
        return pd.DataFrame(outline(numbers.to_numpy(float).T), numbers.columns, _OUTLINE)
    rows = {
        name: (each.quartiles[1], each.differing, each.spread, each.codes and each.codes[0])
        for name, each in (cohort.variables if cohort else {}).items()
        if each.quartiles
    }
    return pd.DataFrame(rows.values(), list(rows), _OUTLINE, float)


def apart(training: pd.DataFrame | Summary | None, independent: pd.DataFrame, gap: Gap) -> list[str]:
    """Name the numbers that differ between the cohorts by more than the gap, and than sampling adds to it."""
    old, new = _outlines(training).align(_outlines(independent), "inner", axis=0)
    luck = 2 * np.sqrt(1 / old["differing"] + 1 / new["differing"].clip(lower=1))
    shift = np.maximum(gap.shift, UNLIKE.shift + luck)
    ratio = np.maximum(gap.ratio, np.minimum(UNLIKE.ratio * np.exp(luck), OTHER_UNIT.ratio))
    odd = (new["middle"] - old["middle"]).abs() > shift * old["spread"]
    odd &= old["code"].isna() | new["code"].isna()  # The median of a yes/no variable jumps.
    for wide, narrow in ((old, new), (new, old)):  # A handful of values can lie close together by chance.
        odd |= (wide["spread"] > ratio * narrow["spread"]) & (narrow["differing"] > 4)
    odd |= (old["code"] - new["code"]).abs() > 0  # Yes and no may be 0 and 1 here, but 1 and 2 there.
    return list(old.index[odd])


def refuse_impossible(training: Summary, values: pd.DataFrame, ranked: pd.Index) -> None:
    """Refuse codes for missing, and other units. A table may hold any choice of real patients, or just one.

    So being `apart` is not enough: many values must also lie where the training patients had none.
    """
    odd, outside = [], []
    for name, column in values.items():
        known, numbers = training.variables.get(name), column.dropna().to_numpy()
        if not (known and known.range and known.quartiles):
            continue
        low, high = known.range
        beyond = numbers[(numbers < low) | (numbers > high)]
        if not len(beyond) or low == high:
            continue
        if codes := [end for end in (numbers.max(), numbers.min()) if _is_code(end, known)]:
            raise InputError(
                f"{name!r} holds {codes[0]:g}, but lay within {low:g} to {high:g} in the training patients. "
                f"If that means missing, blank it. If it is a true value, pass trusted=[{name!r}]."
            )
        # The more skewed a measurement, the further its own tail can reach. A rank tames a stray value.
        median = known.quartiles[1]
        wild = (beyond > high * max(50, (high / median) ** 4)).sum() if median > 0 else 0
        if wild > len(numbers) / 2 * (name in ranked):
            odd.append(name)
        elif len(beyond) >= max(_FEW, len(numbers) / 5) and not _could_be_case_mix(numbers, known):
            outside.append(name)
    if odd := odd + (apart(training, values[outside], OTHER_UNIT) if outside else []):
        first = values[odd[0]]
        low, high = training.variables[odd[0]].range or (-np.inf, np.inf)
        raise InputError(
            f"{name_some(odd)}: the table and the model seem to use different units or codes. {odd[0]!r} "
            f"runs from {first.min():g} to {first.max():g}, but lay within {low:g} to {high:g} "
            "in the training patients. Convert your values; for raw counts, pass a cohort that read_cohort "
            "read as the model's was. If the values are right, list these variables in `trusted`."
        )


def _could_be_case_mix(numbers: np.ndarray, known: Characteristic) -> bool:
    """The old are not three times the age of the young. But 0 and 1 never become 1 and 2."""
    if known.codes and 0 in (known.codes[0], numbers.min()):
        return False
    old, new = known.quartiles[1] if known.quartiles else np.nan, np.median(numbers)
    return bool(old / 3 < new < old * 3)


def refuse_raw_counts(training: Summary, markers: pd.DataFrame) -> None:
    """Refuse a panel that had fractions in the training patients, but is now whole and on another scale."""
    known = {name: each for name, each in training.variables.items() if each.fractions and name in markers}
    markers = markers[list(known)]
    if len(known) < 3 or markers.count().sum() < 10 or (markers % 1 > 0).any(axis=None):
        return
    ratios = markers.mean() / pd.Series({name: each.mean for name, each in known.items()})
    if (ratios > 2).mean() > 0.75 or ratios.between(0, 0.5).mean() > 0.75:
        raise InputError(
            f"{name_some(known)} look like raw counts, and the model was fitted on another scale, such as "
            "counts per million. Convert them, or pass a cohort that read_cohort read with all the genes as "
            "`molecular_data`. If the values are right, list these variables in `trusted`."
        )


def _is_code(code: float, known: Characteristic) -> bool:
    low, high = known.range or (-np.inf, np.inf)
    if code not in MISSING_CODES:
        return False
    if code < 0 <= low and high > 20:  # The only negative among counts or ages.
        return True
    # A measurement can more easily end on a small number by chance.
    widths = 2 if abs(code) > 100 or known.codes else 20
    return max(low - code, code - high) > widths * (high - low)
