"""How well scores call two classes, with exact intervals and tests."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor

import numpy as np
import pandas as pd
from scipy import special
from scipy.stats import binom, mannwhitneyu, rankdata
from statsmodels.stats.proportion import proportion_confint

from ..errors import InputError, check_count
from ..estimates import Z_95
from .ranking import centred_ranks

LEVEL = 0.05
# With fewer samples in a class, even a perfect ranking leaves 0.5 inside the AUC's interval.
FEWEST = ceil(-np.log2(LEVEL / 2))


def exact_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return Clopper and Pearson's exact 95% interval for a proportion."""
    check_count("successes", successes, 0, trials)
    lower, upper = proportion_confint(successes, trials, LEVEL, method="beta") if trials else (0, 1)
    return float(lower), float(upper)


def binomial_test(successes: int, trials: int, rate: float = 0.5) -> float:
    """Return the one-sided chance of at least this many successes when each has the given rate."""
    check_count("successes", successes, 0, trials)
    return float(binom.sf(successes - 1, trials, rate))


def area_under_curve(scores: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Return the AUC of each row of scores: the chance that a positive outranks a negative, ties half."""
    pairs = positive.sum() * (~positive).sum()
    ranks = centred_ranks(np.atleast_2d(scores))[0].reshape(scores.shape)
    return 0.5 + ranks @ positive.astype(float) / (pairs or np.nan)


def validation_size(accuracy: float, majority_rate: float, *, power: float = 0.8) -> int | None:
    """Find how large a test cohort must be to show that a true accuracy beats the majority rate.

    The power of the exact one-sided test at 5% rises in a saw-tooth; this is the size from which it
    never again falls below `power`. None means that the accuracy is no better, or needs over 20,000.
    """
    if not (0 <= accuracy <= 1 and 0 < majority_rate < 1 and 0 < power < 1):
        raise InputError("accuracy, majority_rate and power must each lie between 0 and 1, such as 0.8.")
    if accuracy <= majority_rate:
        return None
    # Twice the normal approximation, with a margin for small cohorts, lies past the last tooth.
    z = special.ndtri(1 - LEVEL) * np.sqrt(majority_rate * (1 - majority_rate))
    z += max(0, special.ndtri(power)) * np.sqrt(accuracy * (1 - accuracy))
    rough = (z / (accuracy - majority_rate)) ** 2
    if rough > 20_000:
        return None
    sizes = np.arange(1, int(2 * rough + 10 / (accuracy - majority_rate)))
    powers = binom.sf(binom.isf(LEVEL, sizes, majority_rate), sizes, accuracy)
    return int(sizes[powers < power].max(initial=0)) + 1


def auc_validation_size(auc: float, positive_share: float, *, power: float = 0.8) -> int:
    """Estimate how large a test cohort must be for the AUC's 95% interval to lie above one half.

    This is a normal approximation, for scores that are normal and equally spread in both classes.
    `auc` is the true AUC, and `positive_share` the share of the cohort in either class.
    """
    if not (0.5 < auc < 1 and 0 < positive_share < 1 and 0.5 <= power < 1):
        raise InputError("auc and power must lie between 0.5 and 1, and positive_share between 0 and 1.")
    # The variance of the share of the other class that one sample outranks.
    variance = auc * (1 - auc) - 2 * special.owens_t(special.ndtri(auc), 3**-0.5)
    effect = special.logit(auc) * auc * (1 - auc)
    size = (Z_95 + special.ndtri(power)) ** 2 * variance / effect**2 / (positive_share * (1 - positive_share))
    return ceil(max(size, FEWEST / min(positive_share, 1 - positive_share)))


def class_differences(z: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Return each row's mean in the positive class less that in the other; NaN if there is only one."""
    return z @ positive / (positive.sum() or np.nan) - z @ ~positive / ((~positive).sum() or np.nan)


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """Scores against the truth. A measure that needs a class with no samples is NaN.

    Attributes
    ----------
    scores : Series
        By sample id. Above zero calls the positive class.
    truth : ndarray of bool
        True for the positive class.
    positive, negative : str
        The names of the classes.
    """

    scores: pd.Series
    truth: np.ndarray
    positive: str
    negative: str

    @cached_property
    def counts(self) -> dict[str, tuple[int, int]]:
        """The right calls and the samples behind accuracy, sensitivity and specificity."""
        right = (self.scores.to_numpy() > 0) == self.truth
        groups = {"accuracy": right, "sensitivity": right[self.truth], "specificity": right[~self.truth]}
        return {name: (int(calls.sum()), len(calls)) for name, calls in groups.items()}

    def _share(self, measure: str) -> float:
        right, total = self.counts[measure]
        return right / (total or np.nan)

    @property
    def accuracy(self) -> float:
        """The share of samples called rightly."""
        return self._share("accuracy")

    @property
    def sensitivity(self) -> float:
        """The share of the positive class called rightly."""
        return self._share("sensitivity")

    @property
    def specificity(self) -> float:
        """The share of the negative class called rightly."""
        return self._share("specificity")

    @property
    def balanced_accuracy(self) -> float:
        """The mean of sensitivity and specificity; any one-class guess gets a half."""
        return (self.sensitivity + self.specificity) / 2

    @property
    def majority_rate(self) -> float:
        """The accuracy of calling every sample the commoner class of this cohort."""
        return float(max(self.truth.mean(), 1 - self.truth.mean()))

    @property
    def calls_only_majority(self) -> bool:
        """Whether every sample was called the commoner class."""
        return bool((self.scores > 0).nunique() == 1 and self.accuracy >= 0.5)

    @property
    def p_half(self) -> float:
        """The one-sided binomial test of accuracy against one half."""
        return binomial_test(*self.counts["accuracy"])

    @property
    def p_majority(self) -> float:
        """The one-sided binomial test of accuracy against the majority rate."""
        return binomial_test(*self.counts["accuracy"], self.majority_rate)

    @property
    def ranking(self) -> np.ndarray:
        """The values that order the samples for the ROC curve."""
        return self.scores.to_numpy()

    @cached_property
    def auc(self) -> float:
        """The area under the ROC curve."""
        return float(area_under_curve(self.ranking, self.truth))

    @cached_property
    def p_auc(self) -> float:
        """The two-sided Wilcoxon rank-sum test that the scores rank the classes no differently."""
        if self.majority_rate == 1:
            return np.nan
        return float(mannwhitneyu(self.ranking[self.truth], self.ranking[~self.truth]).pvalue)

    @cached_property
    def auc_interval(self) -> tuple[float, float]:
        """DeLong's 95% interval, taken on the logit scale and widened where a small class makes it too sure.

        It claims no more than the exact binomial interval would if each sample of the smaller class were
        ranked rightly (or wrongly), and it reaches one half unless `p_auc` is significant.
        """
        smaller = int(min(self.truth.sum(), (~self.truth).sum()))
        if smaller == 0:
            return np.nan, np.nan
        ranks, variance = rankdata(self.ranking), 0.0
        if smaller > 1:
            for members in (self.truth, ~self.truth):
                placements = (ranks[members] - rankdata(self.ranking[members])) / (~members).sum()
                variance += placements.var(ddof=1) / members.sum()
        if variance < 1e-20:
            wins = self.auc * smaller
            lower, upper = exact_interval(floor(wins), smaller)[0], exact_interval(ceil(wins), smaller)[1]
        else:
            margin = Z_95 * np.sqrt(variance) / (self.auc * (1 - self.auc))
            lower, upper = special.expit(special.logit(self.auc) + np.array([-margin, margin]))
        surest = exact_interval(smaller, smaller)[0]
        if self.p_auc > LEVEL:
            surest = min(surest, 0.5)
        return float(min(lower, surest)), float(max(upper, 1 - surest))

    @property
    def finding(self) -> str:
        """Whether the AUC's interval is above 0.5 ("yes"), below it ("no") or neither ("not shown")."""
        lower, upper = self.auc_interval
        return "yes" if lower > 0.5 else "no" if upper < 0.5 else "not shown"

    @property
    def confusion(self) -> pd.DataFrame:
        """The confusion matrix, with the true classes in rows."""
        (hits, positives), (rejections, negatives) = self.counts["sensitivity"], self.counts["specificity"]
        return pd.DataFrame(
            [[hits, positives - hits], [negatives - rejections, rejections]],
            index=[f"Truly {self.positive}", f"Truly {self.negative}"],
            columns=[f"Called {self.positive}", f"Called {self.negative}"],
        )

    @property
    def calls(self) -> pd.DataFrame:
        """How many calls were ``right`` out of a ``total``, by measure, with the share's exact interval."""
        (hits, misses), (alarms, rejections) = self.confusion.to_numpy().tolist()
        counts = {
            "sensitivity": self.counts["sensitivity"],
            "specificity": self.counts["specificity"],
            "positive predictive value": (hits, hits + alarms),
            "negative predictive value": (rejections, rejections + misses),
            "accuracy": self.counts["accuracy"],
        }
        rows = [(*count, *exact_interval(*count)) for count in counts.values()]
        return pd.DataFrame(rows, list(counts), ["right", "total", "lower", "upper"])

    @property
    def table(self) -> pd.DataFrame:
        """Each measure's estimate and 95% interval."""
        rows = {name: (self._share(name), *exact_interval(*count)) for name, count in self.counts.items()}
        rows["balanced accuracy"] = (self.balanced_accuracy, np.nan, np.nan)
        rows["AUC"] = (self.auc, *self.auc_interval)
        rows["majority rate"] = (self.majority_rate, np.nan, np.nan)
        return pd.DataFrame.from_dict(rows, orient="index", columns=["estimate", "lower", "upper"])

    def __repr__(self) -> str:
        return self.table.round(3).to_string()

    def _repr_html_(self) -> str:
        return self.table.round(3).to_html(na_rep="")
