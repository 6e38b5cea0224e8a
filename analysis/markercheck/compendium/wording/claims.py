"""The ledger: each quantitative claim of the two papers, judged by a rule."""

import re
from collections.abc import Callable, Iterator
from functools import reduce
from operator import getitem
from typing import Any

import pandas as pd
import yaml

from ...datasets.gene_sets import gevaert_table_2
from ...expression.metrics import LEVEL, binomial_test, exact_interval
from ...resources import ROOT
from ..results import Results
from ..text import interval, number, p_value, percent

RECOMPUTED, REPLICATED = "recomputed from the paper's own counts", "replicated on another cohort"
NOT_REPLICATED, NOT_TESTABLE = "not replicated", "not testable without the original data"
NOT_RUN = "not assessed in this build"  # No status: the study that would give one did not run.
STATUSES = (RECOMPUTED, REPLICATED, NOT_REPLICATED, NOT_TESTABLE)

_PUBLISHED = ROOT / "data" / "published"
_MODELS = {"molecular": "markers", "clinical": "clinical", "combined": "combined"}

# Our result in words, and whether it agrees with the paper; None if this build did not compute it.
Finding = tuple[str, bool | None]


def _printed(published: str, *ours: float) -> bool:
    """Agree to the last printed digit, which authors may have rounded or cut short."""
    figures = re.findall(r"\d+(?:\.\d+)?", published)
    units = [10.0 ** -len(figure.partition(".")[2]) for figure in figures]
    return all(abs(float(f) - value) < unit for f, value, unit in zip(figures, ours, units, strict=True))


def _as_share(published: str) -> float:
    return float(published.partition("%")[0]) / 100


def _value(results: Results, path: str) -> Any:
    return reduce(getitem, path.split("."), results.values)


class Rules:
    """The rules that claims.yml names. Each weighs a published value against counts or a study's results."""

    def __init__(self, published: str, results: Any = None) -> None:
        self.published, self.results = published, results

    def share(self, right: int, total: int) -> Finding:
        return f"{percent(right / total, 2)} ({right} of {total})", _printed(
            self.published, 100 * right / total
        )

    def limits(self, right: int, total: int) -> Finding:
        lower, upper = exact_interval(right, total)
        ours = f"{interval(lower, upper, 1, percentage=True)} ({right} of {total})"
        return ours, _printed(self.published, 100 * lower, 100 * upper)

    def binomial(self, right: int, total: int, sides: int = 1) -> Finding:
        p = min(1, sides * binomial_test(right, total))
        agrees = p > LEVEL if self.published == "not significant" else _printed(self.published, p)
        return f"{p_value(p)} ({right} of {total})", agrees

    def rows_of_table_2(self, where: str) -> Finding:
        count = len(gevaert_table_2().query(where))
        return f"{count} in Table 2", _printed(self.published, count)

    def same_side(self, significant: bool, valid: str, recipe: str) -> Finding:
        p, by_recipe = self.results[valid], self.results[recipe]
        return f"{p_value(p)} (recipe: {number(by_recipe)})", (p <= LEVEL) == significant

    def highest(self, **paths: str) -> Finding:
        values = {name: _value(self.results, path) for name, path in paths.items()}
        first, *others = values.values()
        return ", ".join(f"{name} {number(value)}" for name, value in values.items()), first > max(others)

    def overfitted(self, selection: str) -> Finding:
        ours = _models([model for model in _MODELS if self.results[f"differs_{selection}_{model}"]])
        return ours, ours == self.published

    def same_with_cross_validation(self) -> Finding:
        values = self.results.values
        pairs = [(p, values[key.removeprefix("cv_")]) for key, p in values.items() if key.startswith("cv_p_")]
        same = sum((corrected <= LEVEL) == (apparent <= LEVEL) for corrected, apparent in pairs)
        return (f"{same} of {len(pairs)} the same", same == len(pairs)) if pairs else ("not run", None)

    def inside(self, counts: str) -> Finding:
        right, total = _value(self.results, counts)
        lower, upper = exact_interval(right, total)
        ours = f"{percent(right / total)} ({interval(lower, upper, percentage=True)})"
        return ours, lower <= _as_share(self.published) <= upper

    def separates(self, expected: bool) -> Finding:
        lower, upper = self.results["auc_interval"]
        return f"AUC {number(self.results['auc'], 2)} ({interval(lower, upper, 2)})", (
            lower > 0.5
        ) == expected

    def scattered(self) -> Finding:
        counts = self.results.table("nearest-class").set_index("Own class")
        counts = counts.rename(columns=lambda name: name.removeprefix("Nearest "))
        counts = counts[counts.index.isin(counts.columns)]
        own, total = self.results["nearest_own_class"]
        chance = (counts.sum(axis=1) * counts.sum()).sum() / total**2
        p = binomial_test(own, total, chance)
        return f"{own} of {total} do; chance gives {chance * total:.0f} ({p_value(p)})", p > LEVEL

    def groups_alike(self) -> Finding:
        by_component = self.results["further_separation"].values()
        p = min(1, len(by_component) * min(by_component))
        return p_value(p), p > LEVEL

    def most_sets_reach(self) -> Finding:
        stage = self.results["stage"]
        reaching = sum(
            (row["accuracy"] or 0) >= _as_share(self.published) for row in stage["by_set"].values()
        )
        ours = f"{reaching} of {stage['n_tested']}; majority rate {percent(stage['majority_rate'], 1)}"
        return f"{ours}; {_above_chance(stage)}", reaching > stage["n_tested"] / 2

    def no_set_wins(self) -> Finding:
        platinum = self.results["platinum"]
        return _above_chance(platinum), platinum["n_beat_chance"] == 0

    def set_inside(self, task: str, name: str) -> Finding:
        row = self.results[task]["by_set"][name]
        if not row["found"]:
            raise _NoStandIn("None of its genes was measured.")
        ours = f"{percent(row['accuracy'])} ({interval(row['lower'], row['upper'], percentage=True)})"
        return ours, row["lower"] <= _as_share(self.published) <= row["upper"]


class _NoStandIn(Exception):
    """The stand-in cohort turns out to lack what a claim is about."""


def _above_chance(sets: dict[str, Any]) -> str:
    return f"AUC shown to be above chance for {sets['n_beat_chance']} of {sets['n_tested']}"


def _models(models: list[str]) -> str:
    return " and ".join(_MODELS[model] for model in models) or "none"


def _verleyen_tests() -> Iterator[dict[str, Any]]:
    table = pd.read_csv(_PUBLISHED / "verleyen.csv", dtype={"p": str})
    asks = {"molecular": "markers alone", "clinical": "clinical record alone", "combined": "markers added"}
    for (outcome, selection), rows in table.groupby(["outcome", "selection"], sort=False):
        plain, study = selection == "none", f"ovarian-{outcome}"
        setting = (
            f"{'Progression' if outcome == 'pfs' else 'Death'}, {'all variables' if plain else 'after LASSO'}"
        )
        for row in rows.itertuples():
            valid, recipe = ("p_none", "p_paper_none") if plain else ("p_lasso", "p_published_lasso_once")
            keys = {"valid": f"{valid}_{row.model}", "recipe": f"{recipe}_{row.model}"}
            yield {
                "claim": f"{setting}: {asks[row.model]}",
                "published": f"p {row.relation} {row.p}",
                "rule": "same_side",
                "using": {"significant": float(row.p) <= LEVEL, **keys},
                "study": study,
                "figure": "figure-1",
            }
        yield {
            "claim": f"{setting}: models that cross-validation shows to be overfitted",
            "published": _models(rows["model"][rows["cross_validation_differs"]].tolist()),
            "rule": "overfitted",
            "using": {"selection": selection.replace("-", "_")},
            "study": study,
            "figure": "table-s2",
        }


def _gene_set_accuracies(cohorts: dict[str, str]) -> Iterator[dict[str, Any]]:
    for row in gevaert_table_2().itertuples():
        accuracies = {"stage": f"{row.stage_accuracy:.2f}%", "platinum": f"{row.platinum_accuracy:.2f}%"}
        if not row.available:
            both = " and ".join(accuracies.values())
            yield {"claim": f"{row.gene_set}: both tasks", "published": both, "note": "No gene list."}
            continue
        for task, accuracy in accuracies.items():
            yield {
                "claim": f"{row.gene_set}: {task}",
                "published": accuracy,
                "rule": "set_inside",
                "using": {"task": task, "name": row.gene_set},
                "study": "gene-sets",
                "cohort": cohorts[f"ovarian-{task}"],
                "figure": "table-2-figure",
            }


def judge(claim: dict[str, Any], results: Results | None) -> dict[str, Any]:
    """Give a claim our value, its status, whether the two values agree, and a link to the evidence."""
    study, note = claim.get("study"), claim.get("note", "")
    drawn = results and claim["figure"] in {*results.figures, *results.tables}
    link = f"#{study}-{claim['figure']}" if drawn else f"/studies/{study}.md" if study else ""
    if "rule" not in claim:
        return {"ours": note, "agrees": None, "status": NOT_TESTABLE, "link": link}
    if study and not results:
        return {"ours": "Its study was left out.", "agrees": None, "status": NOT_RUN, "link": link}
    try:
        ours, agrees = getattr(Rules(claim["published"], results), claim["rule"])(**claim.get("using", {}))
    except _NoStandIn as reason:
        return {"ours": str(reason), "agrees": None, "status": NOT_TESTABLE, "link": link}
    status = (
        NOT_RUN if agrees is None else RECOMPUTED if not study else REPLICATED if agrees else NOT_REPLICATED
    )
    return {"ours": f"{ours}. {note}" if note else ours, "agrees": agrees, "status": status, "link": link}


def ledger(results_of: Callable[[str], Results | None]) -> pd.DataFrame:
    """Judge every claim. `results_of` gives a study's results, or None if it was left out."""
    listed = yaml.safe_load((_PUBLISHED / "claims.yml").read_bytes())
    cohorts = listed.pop("cohorts")
    listed["verleyen"] = [*_verleyen_tests(), *listed["verleyen"]]
    listed["gevaert_sets"] = _gene_set_accuracies(cohorts)
    results = {study: results_of(study) for study in cohorts}
    rows = [
        {"section": section, "claim": claim["claim"], "published": claim["published"]}
        | {"cohort": claim.get("cohort") or cohorts.get(claim.get("study"), "")}
        | judge(claim, results.get(claim.get("study")))
        for section, claims in listed.items()
        for claim in claims
    ]
    return pd.DataFrame(rows)


def as_markdown(claims: pd.DataFrame) -> str:
    """Lay out rows of the ledger as a Markdown table, whose cohorts link to the figures."""
    lines = ["| Claim | Published | Ours | Status | Cohort and figure |", "|---|---|---|---|---|"]
    for row in claims.itertuples():
        slip = row.status == RECOMPUTED and not row.agrees
        status = f"**{row.status}**" if row.status == NOT_REPLICATED else row.status + ": **differs**" * slip
        source = (
            f"[{row.cohort}]({row.link})" if row.link else "The paper's" if row.status == RECOMPUTED else "–"
        )
        lines.append(f"| {row.claim} | {row.published} | {row.ours} | {status} | {source} |")
    return "\n".join(lines)
