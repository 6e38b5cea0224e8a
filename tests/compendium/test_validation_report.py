"""The standard report on a user's own, untidy files."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import markercheck as mc
from markercheck.compendium import inputs
from markercheck.compendium.run import run_notebook
from markercheck.compendium.wording import validation as validation_words
from markercheck.compendium.wording import validation_tables
from markercheck.datasets.gene_sets import gevaert_table_2
from markercheck.resources import ROOT


def test_a_users_report_holds_their_result_and_nothing_of_ours(make_expression, task, tmp_path):
    given = {"label": "<b>a$b$", "positive": "R", "negative": "S", "n_genes": 20, "hgnc": False}
    cohorts = {
        "pilot": make_expression("SECRET-", missing=0.03),
        "independent": make_expression("HIDDEN-", 18),
    }
    cohorts["independent"].values["HIDDEN-3"] = cohorts["pilot"].values["SECRET-3"]
    for role, cohort in cohorts.items():
        cohort.samples.iloc[:2, 0] = [None, "partial"]
        given[role], given[f"{role}_samples"] = tmp_path / f"{role}.tsv", tmp_path / f"{role}.csv"
        cohort.values.rename_axis("gene").to_csv(given[role], sep="\t")
        sheet = cohort.samples.set_axis([given["label"]], axis=1).assign(alias=cohort.samples.index)
        sheet["image_path"] = np.resize(["/scans/SECRET-a.tif", "/scans/SECRET-b.tif"], len(sheet))
        sheet["treatment_note"] = ["SECRET-note", *["none"] * (len(sheet) - 1)]
        sheet["hiv_status"] = np.resize(["HIDDEN-yes", "HIDDEN-no"], len(sheet))
        sheet["weight"] = 60 + np.arange(len(sheet))
        sheet.rename_axis("id")[::-1].to_csv(given[f"{role}_samples"])
    (tmp_path / "sets.gmt").write_text("mine\t\tg0001\tG0002\tABSENT\nlost\t\tNONE\n")
    given |= {"gene_sets": tmp_path / "sets.gmt", "n_permutations": 20, "n_random": 20}
    given["target_sensitivity"] = "0.95"

    results = run_notebook(ROOT, "independent-validation", given, None, tmp_path / "out")

    assert results["auc"] == pytest.approx(
        mc.validate_classifier(*cohorts.values(), **task, negative="S").auc
    )
    assert results["gene_sets"]["by_set"]["mine"]["found"] == 2
    assert "may not be independent" in results.verdict
    assert (results["finding"], "**This was not shown" in results.verdict) == ("not shown", True)
    assert "sensitivity of 95%" in results.verdict and "too few to aim so high" in results.verdict
    assert "top 20" in results.methods
    for file in (tmp_path / "out").rglob("*.*"):
        for private in (b"SECRET-", b"HIDDEN-", b"image_path", b"treatment_note", b"hiv_status"):
            assert private not in file.read_bytes(), file.name
    assert results.table("table-1-pilot")["Characteristic"].tolist() == ["Samples"]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert not [ours for ours in ("gse4335", "Stand-in", "Leuven", "<b>a") if ours in page]


@pytest.mark.parametrize(
    ("signal", "change", "finding", "answer"),
    [
        (3, lambda x: x, "yes", "**Yes"),
        (
            3,
            lambda x: x.add(pd.Series(9, x.index[:10]).reindex(x.index, fill_value=0), axis=0),
            "yes",
            "The threshold did not carry over",
        ),
        (-3, lambda x: x, "no", "**No: "),
        (0, lambda x: x, "not shown", "not shown.** That does not prove"),
    ],
)
def test_the_verdict_follows_the_result(make_expression, task, signal, change, finding, answer):
    new = make_expression("new", 45, signal=signal)
    check = mc.validate_classifier(
        make_expression("pilot", signal=3), replace(new, values=change(new.values)), **task
    )
    assert answer in validation_words.verdict(check, "response", None)
    assert check.finding == finding


def test_the_example_never_fills_in_for_half_a_request():
    unset = {
        role + part: None
        for role in ("pilot", "independent")
        for part in ("", "_cohort", "_samples", "_platform")
    }
    unset |= {"label": None, "positive": None}
    assert inputs.with_example(unset)["pilot_cohort"] == "gse4335"
    with pytest.raises(mc.InputError, match="Set label"):
        inputs.with_example(unset | {"pilot": "mine.csv"})
    half = {"pilot_cohort": "gse4335", "pilot_where": {}, "early_event_within": None}
    settings = inputs.with_example(unset | half | {"label": "a", "positive": "b"})
    with pytest.raises(mc.InputError, match="Set either independent"):
        mc.read_expression_pair(settings)


def test_the_method_worked_by_hand_is_the_packages(tmp_path):
    results = run_notebook(ROOT, "validation-method", {"n_pilots": 1, "seed": 3}, None, tmp_path / "out")
    for worked in ("points", "scores"):
        assert f"The {worked} found by hand match the package's." in results.sentences


def test_table_2_has_every_published_row_and_marks_ours():
    names = gevaert_table_2().query("available")["gene_set"][:3]
    ours = {"accuracy": [0.8, 0.7, 0.6], "majority_only": [True, False, False], "p_majority_holm": 1.0}
    table = validation_tables.table_2({"Platinum": pd.DataFrame(ours, names)})
    assert len(table) == 17
    assert table.loc[names, "Platinum, here"].tolist() == [
        f"{cell} (p = 1.00)" for cell in ("80.0*", "70.0#", "60.0")
    ]
    assert (table["Platinum, here"] == "no gene list").sum() == 9
    assert table["Platinum, published"].str.endswith("*").sum() == 6
