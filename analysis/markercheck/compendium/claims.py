"""The ledger: each quantitative claim of the papers, judged by a rule."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import yaml

from ..datasets.gene_sets import gevaert_table_2
from ..expression.metrics import LEVEL
from ..resources import ROOT
from .claim_rules import Arithmetic, Finding, Replication, Status, joined_ends, model_names
from .results import Results

_PUBLISHED = ROOT / "data" / "published"


@dataclass(frozen=True)
class Claim:
    """An entry of claims.yml. Only `rule`, `using` and `study` decide its status."""

    claim: str
    published: str
    id: str = ""
    rule: str = ""
    using: Mapping[str, Any] = field(default_factory=dict)
    study: str = ""
    cohort: str = ""
    figure: str = ""
    note: str = ""


def _verleyen_tests() -> Iterator[Claim]:
    table = pd.read_csv(_PUBLISHED / "verleyen.csv", dtype={"p": str})
    asks = {"molecular": "markers alone", "clinical": "clinical record alone", "combined": "markers added"}
    outcomes = {"pfs": "Progression", "os": "Death"}
    selections = {
        "none": ("all variables", "p_none", "p_paper_none"),
        "lasso-once": ("after LASSO", "p_lasso", "p_published_lasso_once"),
    }
    for (outcome, selection), rows in table.groupby(["outcome", "selection"], sort=False):
        variables, valid, recipe = selections[selection]
        setting, study = f"{outcomes[outcome]}, {variables}", f"ovarian-{outcome}"
        for row in rows.itertuples():
            keys = {"valid": f"{valid}_{row.model}", "recipe": f"{recipe}_{row.model}"}
            yield Claim(
                f"{setting}: {asks[row.model]}",
                f"p {row.relation} {row.p}",
                id=f"{outcome}-{selection}-{row.model}",
                rule="same_side",
                using={"significant": float(row.p) <= LEVEL, **keys},
                study=study,
                figure="figure-1",
            )
        overfitted = rows["model"][rows["cross_validation_differs"]].tolist()
        yield Claim(
            f"{setting}: models that cross-validation shows to be overfitted",
            model_names(overfitted),
            rule="overfitted",
            using={"selection": selection.replace("-", "_"), "models": overfitted},
            study=study,
            figure="table-s2",
        )


def _gene_set_accuracies(cohorts: dict[str, str]) -> Iterator[Claim]:
    for row in gevaert_table_2().itertuples():
        accuracies = {"stage": row.stage_accuracy, "platinum": row.platinum_accuracy}
        if not row.available:
            both = " and ".join(f"{accuracy:.2f}%" for accuracy in accuracies.values())
            yield Claim(f"{row.gene_set}: both tasks", both, note="No gene list.")
            continue
        for task, accuracy in accuracies.items():
            yield Claim(
                f"{row.gene_set}: {task}",
                f"{accuracy:.2f}%",
                rule="set_inside",
                using={"task": task, "name": row.gene_set, "printed": accuracy},
                study="gene-sets",
                cohort=cohorts[f"ovarian-{task}"],
                figure="table-2-figure",
            )


def _validation(study: str) -> list[Claim]:
    table = pd.read_csv(_PUBLISHED / "validations.csv", dtype=str, keep_default_na=False)
    return [
        Claim(
            row.claim,
            joined_ends(row.printed.split()),
            rule="to_the_digit",
            using={"value": row.value, "printed": row.printed.split()},
            study=study,
            figure="published",
            note=row.note,
        )
        for row in table[table["study"] == study].itertuples()
    ]


def beside_published(study: str, results: Results) -> pd.DataFrame:
    """Set a run of a published validation beside the numbers that its authors print."""
    found = [(claim, Replication(results).to_the_digit(**claim.using)) for claim in _validation(study)]
    rows = {
        claim.claim: (claim.published, ours.ours, "yes" if ours.agrees else "no") for claim, ours in found
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["As published", "Ours", "Same"])
    return table.rename_axis("Quantity")


def judge(claim: Claim, results: Results | None) -> dict[str, Any]:
    """Give a claim our value, its status, whether the two values agree, and a link to the evidence."""
    if not claim.rule:
        ours, agrees, status = Finding("", status=Status.NOT_TESTABLE)
    elif not claim.study:
        ours, agrees, _ = getattr(Arithmetic(), claim.rule)(**claim.using)
        status = Status.RECOMPUTED
    elif not results:
        ours, agrees, status = Finding("Its study was left out.", status=Status.NOT_RUN)
    else:
        ours, agrees, status = getattr(Replication(results), claim.rule)(**claim.using)
        status = status or (Status.REPLICATED if agrees else Status.NOT_REPLICATED)
    drawn = results and claim.figure in {*results.figures, *results.tables}
    link = f"#{claim.study}-{claim.figure}" if drawn else f"/studies/{claim.study}.md" if claim.study else ""
    return {
        "ours": ". ".join(filter(None, [ours, claim.note])),
        "agrees": agrees,
        "status": status,
        "link": link,
    }


def judge_claims(results: Mapping[str, Results | None]) -> pd.DataFrame:
    """Judge each of the papers' claims by the rule that data/published/claims.yml gives it.

    Parameters
    ----------
    results : dict
        The `load_results` of the book's studies, by name. A claim whose study is absent is not assessed.

    Returns
    -------
    DataFrame
        A row for each claim: its ``section``, the ``published`` value and ``ours``, whether it ``agrees``,
        its ``status``, and the ``cohort`` and ``link`` of the evidence. The central claims have an ``id``.
    """
    listed = yaml.safe_load((_PUBLISHED / "claims.yml").read_bytes())
    cohorts = listed.pop("cohorts")
    sections = {section: [Claim(**entry) for entry in entries] for section, entries in listed.items()}
    sections["verleyen"] = [*_verleyen_tests(), *sections["verleyen"]]
    sections["gevaert_sets"] = list(_gene_set_accuracies(cohorts))
    sections |= {study: _validation(study) for study in ("mclernon", "geloven")}
    return pd.DataFrame(
        {"id": claim.id, "section": section, "claim": claim.claim, "published": claim.published}
        | {"cohort": claim.cohort or cohorts.get(claim.study, "")}
        | judge(claim, results.get(claim.study))
        for section, claims in sections.items()
        for claim in claims
    )
