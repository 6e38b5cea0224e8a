"""The standard report on a user's own, untidy files."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import expected_freq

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
    given |= {"target_sensitivity": "0.95", "labels": {"<b>a$b$": "<b>a response", "r": "resistant"}}

    results = run_notebook(ROOT, "independent-validation", given, None, tmp_path / "out")

    assert results["auc"] == pytest.approx(
        mc.validate_classifier(*cohorts.values(), **task, negative="S").auc
    )
    assert results["gene_sets"]["by_set"]["mine"]["found"] == 2
    assert "may not be independent" in results.verdict
    assert (results["finding"], "this was not shown" in results.verdict) == ("not shown", True)
    assert "sensitivity of 95%" in results.verdict and "too few to aim so high" in results.verdict
    assert "top 20" in results.methods
    leading = results.table("genes").iloc[0]
    for text in (results.verdict, results.methods):
        assert all(name in text for name in ("a response (resistant against S)", "mine", leading["Gene"]))
    pilot = cohorts["pilot"]
    values, classes = pilot.values.loc[leading["Gene"]][2:], pilot.samples.iloc[2:, 0]
    means = values.fillna(values.mean()).groupby(classes).mean()
    assert leading["Difference, pilot"] == pytest.approx((means["R"] - means["S"]) / values.std(), rel=0.05)
    assert f"{leading['Gene']} ({'higher' if means['R'] > means['S'] else 'lower'}" in results.verdict
    shown = results.table("performance-table").set_index("")["Independent cohort"]
    assert shown["AUC"].replace("(", "(95% interval ") in results.verdict
    assert shown["AUC against chance"] in results.verdict
    nearest = results.table("nearest-class").set_index("Own class").to_numpy()
    assert results["nearest_by_chance"] == pytest.approx(np.trace(expected_freq(nearest)))
    for file in (tmp_path / "out").rglob("*.*"):
        for private in (b"SECRET-", b"HIDDEN-", b"image_path", b"treatment_note", b"hiv_status"):
            assert private not in file.read_bytes(), file.name
    assert results.table("table-1-pilot")["Characteristic"].tolist() == ["Samples"]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert not [
        ours for ours in ("GSE4335", "gse4335", "Stand-in", "Leuven", "<b>a", "Figure 4") if ours in page
    ]
    assert re.search(r'<a href="#section-[^"]+">[^<]*gene sets', page)
    assert "Truly resistant" in page and "Analysed: resistant" in page and "Nearest resistant" in page
    assert not re.search(r">(\w+:? )?R<", page.partition("Settings, files")[0])

    unlogged = (2 ** (cohorts["independent"].values + 1) - 1).drop(leading["Gene"])
    unlogged.rename_axis("gene").to_csv(tmp_path / "unlogged.csv")
    sent = {name: given[name] for name in ("independent_samples", "negative", "labels")}
    sent |= {"classifier": tmp_path / "out" / "classifier.yml", "independent": tmp_path / "unlogged.csv"}
    sent |= {"max_missing_genes": 0.05, "scaling": "cohort", "independent_read_options": {"units": "linear"}}
    again = run_notebook(ROOT, "independent-validation", sent, None, tmp_path / "again")
    lacking = replace(cohorts["independent"], values=cohorts["independent"].values.drop(leading["Gene"]))
    expected = mc.load_classifier(sent["classifier"]).validate(
        lacking, label="response", negative="S", scaling="cohort", max_missing_genes=0.05
    )
    assert (again["auc"], again["threshold"]) == (expected.auc, results["threshold"])
    assert again.table("genes-missing")["Gene"].tolist() == [leading["Gene"]]
    assert "Only 19 of the classifier's 20 genes" in again.verdict and "not measured" in again.verdict
    assert re.search(r"read as unlogged.*This was done in the independent cohort", again.methods)


@pytest.mark.parametrize(
    ("signal", "change", "finding", "answer"),
    [
        (3, lambda x: x, "yes", "**Answer: yes"),
        (
            3,
            lambda x: x.add(pd.Series(9, x.index[:10]).reindex(x.index, fill_value=0), axis=0),
            "yes",
            "The threshold did not carry over",
        ),
        (-3, lambda x: x, "no", "**Answer: no,"),
        (0, lambda x: x, "not shown", "That does not prove"),
    ],
)
def test_the_verdict_follows_the_result(make_expression, task, signal, change, finding, answer):
    new = make_expression("new", 45, signal=signal)
    check = mc.validate_classifier(
        make_expression("pilot", signal=3), replace(new, values=change(new.values)), **task
    )
    check.differences[["pilot", "independent"]] = 1.0, np.sign(signal)
    verdict = validation_words.verdict(check, "response")
    assert answer in verdict
    assert ("(higher, but not in the new samples)" in verdict) == (signal <= 0)
    assert check.finding == finding


def test_the_example_never_fills_in_for_half_a_request():
    unset = {
        role + part: None
        for role in ("pilot", "independent")
        for part in ("", "_cohort", "_samples", "_platform")
    }
    unset |= {"label": None, "positive": None}
    inputs.check_expression_pair(unset)
    for half in ({"pilot": "mine.csv"}, {"label": "a"}):
        with pytest.raises(mc.InputError, match="Set label"):
            inputs.check_expression_pair(unset | half)
    with pytest.raises(mc.InputError, match="Set either independent"):
        inputs.check_expression_pair(unset | {"pilot_cohort": "gse4335", "label": "a", "positive": "b"})


def test_a_set_that_fails_only_by_the_correction_is_explained():
    row = {"found": 5, "coverage": 1.0, "auc": 0.7, "auc_lower": 0.52, "auc_upper": 0.8, "p_random_holm": 1.0}
    table = pd.DataFrame(row, ["mine", "other"]).assign(auc_tuned=[0.75, 0.85])
    for wins in (True, False):
        text = validation_words.gene_set_cautions(table.assign(beats_chance=wins), 100)
        assert ("is not enough" in text) != wins
        assert "gamma is unfair to “other”:" in text


def test_only_shuffles_that_rank_the_genes_again_are_expected_to_be_slow(pilot, independent, task):
    every, some = (
        mc.validate_classifier(pilot, independent, **task | {"n_genes": size}) for size in (120, 119)
    )
    quick, slow = (
        sum(validation_words.slow_parts(check, 1000, {}, 1000).values()) for check in (every, some)
    )
    assert slow == pytest.approx(1000 * quick, rel=0.05)


def test_the_verdict_names_a_users_own_sets_briefly():
    names = [*(f"published {number}" for number in range(13)), "mine"]
    table = pd.DataFrame({"found": 5, "auc": np.linspace(0.9, 0.6, 14), "p_random_holm": 1.0}, names)
    table = table.assign(auc_lower=0.45, auc_upper=0.95, beats_chance=table["auc"] > 0.86)
    ending = ". Allowing for the 14 tested, 2 beat chance and none beat random sets of the same size."
    own, best = (validation_words.gene_sets(table, mine) for mine in (["mine"], []))
    assert own == "the AUC is 0.60 (0.45 to 0.95) for “mine”" + ending
    assert best == "the best AUC is 0.90 (0.45 to 0.95) for “published 0”" + ending


@pytest.mark.parametrize("gamma", [100.0, 0.01])
def test_the_verdict_says_when_gamma_spoils_the_pilots_own_estimate(make_expression, task, gamma):
    cohorts = make_expression("pilot", 60, 58), make_expression("new", 30, 58)
    check = mc.validate_classifier(*cohorts, **task | {"n_genes": 58}, gamma=gamma)
    assert ("tune_gamma" in validation_words.verdict(check, "response")) == (gamma > 1)


def test_a_misspelt_label_or_one_name_for_two_classes_is_refused(pilot, independent, task):
    with pytest.raises(mc.InputError, match="Did you mean 'response'"):
        validation_words.check_sheet_labels({"respons": "x"}, [pilot], ["response", None])
    with pytest.raises(mc.InputError, match="a name of its own"):
        mc.validate_classifier(pilot, independent, **task).with_labels({"R": "s"})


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
