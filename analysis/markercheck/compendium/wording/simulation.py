"""Sentences and tables of the simulation chapters."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ...shuffle.schemes import DEFAULT_SCHEME, SCHEMES
from ...simulation.planning import Plan
from ...simulation.rates import POOLED
from ..text import interval, number, percent

_SHORT_SCENARIOS = {
    "Independent": "Indep.",
    "Correlated": "Correl.",
    "Track clinical risk": "Track risk",
    "Heavy censoring": "Censored",
    "More markers than patients": "Wide",
    POOLED: "All",
}
_NOISE_REACHES = {
    "once": ("Selection once", "progression, p ≤ 0.05"),
    "reaches_pfs": ("Selection once", "progression, p ≤ 0.022"),
    "reaches_os": ("Selection once", "death, p ≤ 0.048"),
    "reaches_both": ("Selection once", "both published values"),
    "none": ("No selection", "progression, p ≤ 0.05"),
    "repeated": (f"Selection repeated, {DEFAULT_SCHEME}", "progression, p ≤ 0.05"),
    "primary": ("Primary test", "progression, p ≤ 0.05"),
}


def rate_text(row: pd.Series) -> str:
    """Write a row of `Simulation.rates` as ``4.9% (3.6% to 6.4%)``."""
    return f"{percent(row['rate'], 1)} ({interval(row['lower'], row['upper'], 1, percentage=True)})"


def as_grid(cells: pd.Series) -> pd.DataFrame:
    """Lay out values indexed by scenario and test, with a row for each test, keeping the order of both."""
    # unstack(sort=False) would be shorter, but it puts values in the wrong cells.
    grid = cells.unstack("scenario").loc[cells.index.unique("test"), cells.index.unique("scenario")]
    return grid.rename_axis("Test")


def levels_table(rates: pd.DataFrame) -> pd.DataFrame:
    """Lay out `Simulation.judge_levels` in per cent, marking the rates that are too high or low."""
    marks = rates["finding"].map({"too many": " ▲", "cautious": " ▽"}).fillna("")
    cells = (100 * rates["rate"]).map("{:.1f}".format, na_action="ignore") + marks
    return as_grid(cells).rename(columns=_SHORT_SCENARIOS)


def failures(rates: pd.DataFrame, *tests: str) -> list[str]:
    """Name the scenarios in which any of these tests raised too many false alarms."""
    failed = (rates["finding"] == "too many") & rates.index.isin(tests, level="test")
    return rates.index[failed].unique("scenario").tolist()


def level_finding(rates: pd.DataFrame, *tests: str) -> str:
    """Say whether these tests kept their level, and where they did not."""
    ran = as_grid(rates["cohorts"]).loc[list(tests)].drop(columns=POOLED).any()
    everywhere = "in every scenario" if ran.all() else "wherever it could be run"
    if not (failed := failures(rates, *tests)):
        return f"kept its 5% level {everywhere}"
    where = [name.lower() for name in failed if name != POOLED]
    if len(where) == ran.sum():
        return f"raised too many false alarms {everywhere}"
    return f"raised too many false alarms ({', '.join(where) or 'in all scenarios together'})"


def level_findings(rates: pd.DataFrame, others: Iterable[str]) -> str:
    """List the findings for selecting once, for each scheme, and for each of the other tests."""
    overall = rates.loc[POOLED].apply(rate_text, axis=1)
    once = level_finding(rates, *(f"Selection once, {scheme}" for scheme in SCHEMES))
    lines = [
        f"- **Selecting once** {once}. "
        f"With the paper's scheme, the overall rate was {overall['Selection once, columns']}."
    ]
    for scheme in SCHEMES:
        without, again = f"No selection, {scheme}", f"Selection repeated, {scheme}"
        lines.append(
            f"- **Shuffling {scheme}**{', our default,' * (scheme == DEFAULT_SCHEME)} "
            f"{level_finding(rates, without, again)}. "
            f"Overall: {overall[without]} without selection, and {overall[again]} with selection repeated."
        )
    lines += [f"- **{test}:** {level_finding(rates, test)}. Overall: {overall[test]}." for test in others]
    return "\n".join(lines)


def noise_table(paper: pd.DataFrame) -> pd.DataFrame:
    """Set out how often noise reaches each of Verleyen's results."""
    rows = [(*labels, rate_text(paper.loc[key])) for key, labels in _NOISE_REACHES.items()]
    return pd.DataFrame(rows, columns=["Test", "Result reached", "Cohorts (95% interval)"])


def ratios_table(primary: pd.DataFrame, best: pd.DataFrame) -> pd.DataFrame:
    """Set the primary test's power ratios, and whether they meet the target, beside the best test's."""
    standing = primary["clearly"].map({True: "clearly ", False: ""})
    standing += primary["met"].map({True: "met", False: "missed"})
    columns = {
        "Ratio (95% interval)": primary.apply(
            lambda row: f"{number(row['ratio'], 2)} ({interval(row['lower'], row['upper'], 2)})", axis=1
        ),
        "Target": standing.mask(primary["ratio"].isna(), "not measurable"),
        "Most powerful test": best["test"],
        "Its ratio": best["ratio"],
    }
    return pd.DataFrame(columns, primary.index).rename_axis("Signal")


def patients_table(plan: Plan, sizes: Sequence[int]) -> pd.DataFrame:
    """Round the needed patients up to tens, and never claim to know what lies outside the sizes tried."""

    def count(patients: float, share: float = 1) -> str:
        if 0 < patients < np.inf:
            return f"{np.ceil(patients * share / 10) * 10:,.0f}"
        return f"over {max(sizes) * share:,.0f}" if patients else f"{min(sizes) * share:,.0f} or fewer"

    rows = {
        f"{gain:g}": {
            "Hazard ratio of each marker": row["hazard_ratio"],
            "Clinical c-index": row["clinical_c"],
            "Patients": count(row["patients"]),
            "Simulation error": " to ".join(dict.fromkeys([count(row["fewest"]), count(row["most"])])),
            "Events": count(row["patients"], row["event_share"]),
        }
        for gain, row in plan.needed.iterrows()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("True gain")
