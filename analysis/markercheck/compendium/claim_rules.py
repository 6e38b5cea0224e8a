"""The rules by which the ledger judges a claim. claims.yml names each by its method."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from ..datasets.gene_sets import gevaert_table_2
from ..expression.metrics import LEVEL, binomial_test, exact_interval
from .results import Results
from .text import interval, number, p_value, percent

_MODELS = {"molecular": "markers", "clinical": "clinical", "combined": "combined"}


class Status(StrEnum):
    """How a claim stands."""

    RECOMPUTED = "recomputed from the paper's own counts"
    REPRODUCED = "reproduced from the authors' data"
    NOT_REPRODUCED = "not reproduced to the digit"
    REPLICATED = "replicated on another cohort"
    NOT_REPLICATED = "not replicated"
    NOT_TESTABLE = "not testable without the original data"
    NOT_RUN = "not assessed in this build"


class Finding(NamedTuple):
    """Our result in words, and whether it agrees with the paper, and any status but a replication's."""

    ours: str
    agrees: bool | None = None
    status: Status | None = None


class Arithmetic:
    """Rules that redo a paper's sums from its counts. `printed` is its result, with the digits it gave."""

    def share(self, right: int, total: int, printed: float) -> Finding:
        ours = f"{percent(right / total, 2)} ({right} of {total})"
        return Finding(ours, _as_printed(100 * right / total, printed))

    def limits(self, right: int, total: int, printed: tuple[float, float]) -> Finding:
        lower, upper = exact_interval(right, total)
        ours = f"{interval(lower, upper, 1, percentage=True)} ({right} of {total})"
        return Finding(ours, _as_printed(100 * lower, printed[0]) and _as_printed(100 * upper, printed[1]))

    def binomial(self, right: int, total: int, sides: int = 1, printed: float | None = None) -> Finding:
        """Without a printed p-value, the claim is that the result is not significant."""
        p = min(1, sides * binomial_test(right, total))
        agrees = p > LEVEL if printed is None else _as_printed(p, printed)
        return Finding(f"{p_value(p)} ({right} of {total})", agrees)

    def sets_predicting_majority(self, printed: int) -> Finding:
        count = int(gevaert_table_2()["majority_class"].sum())
        return Finding(f"{count} in Table 2", count == printed)

    def sets_below(self, stage_accuracy: float, printed: int) -> Finding:
        count = int((gevaert_table_2()["stage_accuracy"] < stage_accuracy).sum())
        return Finding(f"{count} in Table 2", count == printed)


@dataclass(frozen=True)
class Replication:
    """Rules that weigh a claim against a study's results. `printed` is the paper's percentage."""

    results: Results

    def same_side(self, significant: bool, valid: str, recipe: str) -> Finding:
        p, by_recipe = self.results[valid], self.results[recipe]
        return Finding(f"{p_value(p)} (recipe: {number(by_recipe)})", (p <= LEVEL) == significant)

    def highest(self, **paths: str) -> Finding:
        values = {name: self._value(path) for name, path in paths.items()}
        first, *others = values.values()
        ours = ", ".join(f"{name} {number(value)}" for name, value in values.items())
        return Finding(ours, first > max(others))

    def overfitted(self, selection: str, models: list[str]) -> Finding:
        ours = [model for model in _MODELS if self.results[f"differs_{selection}_{model}"]]
        return Finding(model_names(ours), set(ours) == set(models))

    def same_with_cross_validation(self) -> Finding:
        values = self.results.values
        pairs = [(p, values[key.removeprefix("cv_")]) for key, p in values.items() if key.startswith("cv_p_")]
        if not pairs:
            return Finding("not run", status=Status.NOT_RUN)
        same = sum((corrected <= LEVEL) == (apparent <= LEVEL) for corrected, apparent in pairs)
        return Finding(f"{same} of {len(pairs)} the same", same == len(pairs))

    def inside(self, counts: str, printed: float) -> Finding:
        right, total = self._value(counts)
        return _covering(printed, right / total, *exact_interval(right, total))

    def set_inside(self, task: str, name: str, printed: float) -> Finding:
        row = self.results[task]["by_set"][name]
        if not row["found"]:
            return Finding("None of its genes was measured.", status=Status.NOT_TESTABLE)
        return _covering(printed, row["accuracy"], row["lower"], row["upper"])

    def separates(self, expected: bool) -> Finding:
        lower, upper = self.results["auc_interval"]
        ours = f"AUC {number(self.results['auc'], 2)} ({interval(lower, upper, 2)})"
        return Finding(ours, (lower > 0.5) == expected)

    def scattered(self) -> Finding:
        (own, total), chance = self.results["nearest_own_class"], self.results["nearest_by_chance"]
        p = binomial_test(own, total, chance / total)
        return Finding(f"{own} of {total} do; chance gives {chance:.0f} ({p_value(p)})", p > LEVEL)

    def groups_alike(self) -> Finding:
        by_component = self.results["further_separation"].values()
        p = min(1, len(by_component) * min(by_component))
        return Finding(p_value(p), p > LEVEL)

    def most_sets_reach(self, printed: float) -> Finding:
        stage = self.results["stage"]
        reaching = sum((row["accuracy"] or 0) >= printed / 100 for row in stage["by_set"].values())
        ours = f"{reaching} of {stage['n_tested']}; majority rate {percent(stage['majority_rate'], 1)}"
        return Finding(f"{ours}; {_above_chance(stage)}", reaching > stage["n_tested"] / 2)

    def no_set_wins(self) -> Finding:
        platinum = self.results["platinum"]
        return Finding(_above_chance(platinum), platinum["n_beat_chance"] == 0)

    def to_the_digit(self, value: str, printed: list[str]) -> Finding:
        """Round our estimate, and its limits if they were printed, as the authors did."""
        found = self._value(value)
        ends = [found[end] for end in ("estimate", "lower", "upper")] if isinstance(found, dict) else [found]
        ours = [f"{end:z.{len(its.partition('.')[2])}f}" for end, its in zip(ends, printed, strict=False)]
        agrees = ours == printed
        return Finding(joined_ends(ours), agrees, Status.REPRODUCED if agrees else Status.NOT_REPRODUCED)

    def _value(self, path: str) -> Any:
        return reduce(getitem, path.split("."), self.results.values)


def _as_printed(ours: float, printed: float) -> bool:
    """Agree to the last printed digit, which authors may have rounded or cut short."""
    return abs(ours - printed) < 10.0 ** int(Decimal(str(printed)).as_tuple().exponent)


def joined_ends(ends: list[str]) -> str:
    return ("{} ({} to {})" if len(ends) > 1 else "{}").format(*ends).replace("-", "−")


def _covering(printed: float, share: float, lower: float, upper: float) -> Finding:
    ours = f"{percent(share)} ({interval(lower, upper, percentage=True)})"
    return Finding(ours, lower <= printed / 100 <= upper)


def _above_chance(sets: dict[str, Any]) -> str:
    return f"AUC shown to be above chance for {sets['n_beat_chance']} of {sets['n_tested']}"


def model_names(models: list[str]) -> str:
    return " and ".join(_MODELS[model] for model in models) or "none"
