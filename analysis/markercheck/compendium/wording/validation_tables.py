"""The tables and recorded numbers of the independent-validation reports."""

from collections.abc import Mapping

import pandas as pd

from ...datasets.gene_sets import gevaert_table_2
from ...expression.classifier import ClassifierTest, IndependentTest
from ...expression.metrics import LEVEL, Performance
from ...expression.result import Validation
from ..text import bare_p, interval, number, p_value, percent

GENE_SET_CAPTION = (
    "P-values are corrected for the number of sets; that against chance is two-sided. *Own gamma* is tuned "
    "for each set in the pilot. Accuracy is at a threshold of zero; a star marks a model that called every "
    "sample the commoner class."
)
TABLE_2_CAPTION = (
    "Accuracy (%) in the independent cohort at a threshold of zero, in the order of the published stage "
    "accuracy. \\* called every sample the commoner class; \\# the best model of the rest (the paper marks "
    "both for platinum only). In brackets, the p-value against the majority rate, corrected for the "
    "number of sets by Holm's method."
)


def performance_numbers(result: Performance) -> dict[str, object]:
    """List what a result records."""
    shares = ("accuracy", "sensitivity", "specificity", "balanced_accuracy", "majority_rate", "auc")
    return {
        name: getattr(result, name)
        for name in (*shares, "auc_interval", "p_auc", "p_half", "p_majority", "counts")
    }


def run_numbers(check: Validation | ClassifierTest) -> dict[str, object]:
    """List what the report records of its classifier."""
    values = {
        "finding": check.finding,
        **performance_numbers(check),
        "threshold": check.threshold,
        "at_threshold": performance_numbers(check.at_threshold),
        "leave_one_out": {"auc": check.pilot.leave_one_out_auc},
        "n_pilot": check.pilot.size,
        "n_independent": len(check.truth),
        "samples": check.accounting.to_dict(),
        "genes_used": len(check.differences),
        "gamma": check.pilot.gamma,
        "scaling": check.pair.scaling,
        "scale_check": vars(check.pair.scale_check),
        "units": check.pair.units,
        "shared_genes": len(check.pair.pilot),
    }
    if isinstance(check, Validation):
        values |= {
            name: performance_numbers(getattr(check, name)) for name in ("leave_one_out", "selected_once")
        }
    return values


def side_by_side(results: Mapping[str, Performance]) -> pd.DataFrame:
    """Give each result a column of estimates and intervals."""
    columns: dict[str, dict[str, str]] = {}
    for title, result in results.items():
        columns[title] = column = {
            "Samples": f"{len(result.truth):,}",
            "AUC": f"{number(result.auc, 2)} ({interval(*result.auc_interval, 2)})",
            # Leave-one-out scores depend on each other, which the test does not allow for.
            "AUC against chance": p_value(result.p_auc) if isinstance(result, IndependentTest) else "",
        }
        for name, (estimate, lower, upper) in result.table.drop("AUC").iterrows():
            ends = "" if pd.isna(lower) else f" ({interval(lower, upper, percentage=True)})"
            column[name.capitalize() + " at zero" * (name != "majority rate")] = percent(estimate) + ends
        for yardstick, p in {"one half": result.p_half, "the majority rate": result.p_majority}.items():
            column[f"Accuracy against {yardstick}"] = p_value(p)
    return pd.DataFrame(columns)


def calls(results: Mapping[str, Performance]) -> pd.DataFrame:
    """Give each result a column of its right calls, with their share and its interval."""

    def cell(right: float, total: float, lower: float, upper: float) -> str:
        ends = interval(lower, upper, percentage=True)
        return f"{right:.0f} of {total:.0f}: {percent(right / total)} ({ends})" if total else "no such call"

    columns = {title: result.calls.apply(lambda row: cell(*row), axis=1) for title, result in results.items()}
    return pd.DataFrame(columns).rename(str.capitalize)


def beside_paper(check: Validation) -> pd.DataFrame:
    """Set a run's counts beside those in the Results of Gevaert et al."""
    counts = {
        f"This run: {check.positive}": [check.leave_one_out.counts["accuracy"], *check.counts.values()],
        "Published: advanced stage": [(20, 20), (48, 49), (45, 45), (3, 4)],
        "Published: platinum resistance": [(10, 13), (22, 45), (10, 15), (12, 30)],
    }
    rows = ["Pilot, leave-one-out accuracy", "Independent accuracy", "Sensitivity", "Specificity"]
    return pd.DataFrame(counts, rows).map(lambda n: f"{n[0]} of {n[1]} ({percent(n[0] / n[1])})")


def genes(genes: pd.DataFrame, has_probes: bool) -> pd.DataFrame:
    """List the selected genes, with their probes if they have any."""
    headings = {
        "symbol": "Gene",
        "statistic": "Rank-sum z, squared",
        "pilot": "Difference, pilot",
        "independent": "Difference, independent",
    }
    table = genes.rename(columns=headings).rename_axis("Probe")
    return table if has_probes else table.reset_index(drop=True)


def _marks(marked: pd.Series, mark: str) -> pd.Series:
    return marked.map({True: mark, False: ""})


def _starred(table: pd.DataFrame) -> pd.Series:
    marks = _marks(table["majority_only"], "*")
    return (100 * table["accuracy"]).map("{:.1f}".format, na_action="ignore").astype(object) + marks


def gene_set_table(table: pd.DataFrame) -> pd.DataFrame:
    """Lay out a result of `validate_gene_sets`, the highest AUC first."""
    table = table.sort_values("auc", ascending=False, kind="stable")
    ends = table[["auc_lower", "auc_upper"]].to_numpy()
    columns = {
        "Genes found": table["found"].astype(str) + " of " + table["listed"].astype(str),
        "AUC": table["auc"],
        "95% interval": [interval(lower, upper, 2) if pd.notna(lower) else None for lower, upper in ends],
        "p, against chance": table["p_auc_holm"].map(bare_p),
        "Random sets' AUC": table["random_auc"],
        "p, against random": table["p_random_holm"].map(bare_p),
        "AUC, own gamma": table["auc_tuned"],
        "Accuracy, %": _starred(table),
        "p, against majority": table["p_majority_holm"].map(bare_p),
    }
    return pd.DataFrame(columns, table.index).rename_axis("Gene set")


def unmatched(table: pd.DataFrame) -> pd.DataFrame:
    """List the symbols of each set that were not found, the shortest lists first."""
    lists = table["not_found"].sort_values(key=lambda names: names.str.len(), kind="stable")
    return lists[lists != ""].rename_axis("Gene set").to_frame("Not found")


def gene_set_numbers(table: pd.DataFrame) -> dict[str, object]:
    """List what a result of `validate_gene_sets` records."""
    return {
        "n_tested": (table["found"] > 0).sum(),
        "n_majority_only": table["majority_only"].sum(),
        "n_beat_chance": table["beats_chance"].sum(),
        "n_beat_majority": (table["p_majority_holm"] <= LEVEL).sum(),
        "n_beat_random": (table["p_random_holm"] <= LEVEL).sum(),
        "best": _best_set(table),
        "by_set": table.drop(columns="not_found").to_dict("index"),
    }


def _best_set(table: pd.DataFrame) -> str | None:
    """Name the most accurate set among those that call both classes; the first, if several tie."""
    accuracy = table["accuracy"][~table["majority_only"]].dropna()
    return accuracy.idxmax() if len(accuracy) else None


def table_2(tasks: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Set gene-set results beside all 17 published rows."""
    paper = gevaert_table_2().set_index("gene_set").rename_axis("Gene set")
    marks = _marks(paper["majority_class"], "*") + _marks(paper["best_platinum"], "#")
    columns = {
        "Stage, published": paper["stage_accuracy"].map("{:.2f}".format),
        "Platinum, published": paper["platinum_accuracy"].map("{:.2f}".format) + marks,
    }
    for task, table in tasks.items():
        ours = _starred(table)
        ours[ours.index == _best_set(table)] += "#"
        ours = (ours + table["p_majority_holm"].map(lambda p: f" ({p_value(p)})")).fillna("no gene found")
        columns[f"{task}, here"] = ours.reindex(paper.index).where(paper["available"], "no gene list")
    return pd.DataFrame(columns)
