"""How often tests are significant in simulated cohorts: their level and their power."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from ..display import Shown
from ..errors import check_choice
from ..estimates import Z_95
from ..expression.metrics import LEVEL

POOLED = "All together"


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Shown):
    """What some tests made of simulated cohorts, as `simulate_tests` gives it.

    Attributes
    ----------
    pvalues : DataFrame
        A row for each scenario and cohort, and a column for each test. NaN where the test refused
        the cohort, as a fit without selection refuses more columns than events.
    """

    pvalues: pd.DataFrame

    def rates(self, level: float = LEVEL) -> pd.DataFrame:
        """Count p-values at or below `level`, by scenario and test, with exact 95% intervals."""
        from statsmodels.stats.proportion import proportion_confint

        hits, total = _count(self.pvalues <= level), _count(self.pvalues.notna())
        tried = total.replace(0, np.nan)
        lower, upper = proportion_confint(hits, tried, method="beta")
        return pd.DataFrame(
            {"significant": hits, "cohorts": total, "rate": hits / tried, "lower": lower, "upper": upper}
        )

    def pooled(self, by: Callable[[str], str] = lambda scenario: POOLED) -> "Simulation":
        """Merge the scenarios to which `by` gives one name; by default all, as "All together"."""
        return Simulation(self.pvalues.rename(by, level="scenario"))

    def judge_levels(self) -> pd.DataFrame:
        """Give the rates of each scenario and of all together, judged as false alarms.

        `finding` is "too many" if a one-sided exact binomial test puts the rate above 5%, with Bonferroni's
        correction for the number of rates, and "cautious" by the same rule downwards. Otherwise it is "keeps
        its level", or "cannot be run". `limit` is the highest rate that would have passed.
        """
        rates = pd.concat([self.rates(), self.pooled().rates()])
        hits, total = rates["significant"], rates["cohorts"]
        by_chance, bar = stats.binom(total, LEVEL), LEVEL / np.count_nonzero(total)
        passing = by_chance.isf(bar)
        faults = {
            "cannot be run": total == 0,
            "too many": hits > passing,
            "cautious": by_chance.cdf(hits) <= bar,
        }
        finding = np.select(list(faults.values()), list(faults), "keeps its level")
        return rates.assign(limit=passing / total, finding=finding)

    def power_ratios(self, reference: str) -> pd.DataFrame:
        """Divide each test's power by the reference test's, with a 95% interval for the ratio.

        Both saw the same cohorts, so the variance of the log ratio is the number of cohorts on which they
        disagree over the product of their counts. A cohort that a test refuses counts as a miss. The ratio
        is NaN if either test found nothing.
        """
        check_choice("test", reference, list(self.pvalues))
        found = self.pvalues <= LEVEL
        by_reference = found.apply(lambda _: found[reference])
        ours, theirs = (_count(each).replace(0, np.nan) for each in (found, by_reference))
        spread = np.exp(Z_95 * np.sqrt(_count(found != by_reference) / (ours * theirs)))
        ratio = ours / theirs
        return pd.DataFrame({"ratio": ratio, "lower": ratio / spread, "upper": ratio * spread})

    def _summary(self) -> str:
        return f"The share of simulated cohorts with p ≤ {LEVEL}."

    def _table(self) -> pd.DataFrame:
        return self.rates()


def _count(marked: pd.DataFrame) -> pd.Series:
    """Count the marked cohorts by scenario and test, keeping the order of both."""
    return marked.groupby("scenario", sort=False).sum().rename_axis(columns="test").stack(future_stack=True)
