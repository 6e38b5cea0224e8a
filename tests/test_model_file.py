"""Models as files: saved, stored by an earlier release, or typed from a paper."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

import markercheck as mc
from markercheck.resources import ROOT
from markercheck.summarising import new_model
from markercheck.survival.sound_terms import every_level

REFERENCE = Path(__file__).parent / "reference"
PAGE = (ROOT / "book" / "models.md").read_text("utf-8")
COX, LOGISTIC, COMPETING = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
TWO = pd.DataFrame({"age": [60, 70], "stage": ["I", " iii"], "pgr": [0, 9], "nodes": [0, 2]})


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "typed.yml").write_text(text, encoding)
        return mc.load_model(tmp_path / "typed.yml")

    return from_text


@pytest.mark.parametrize("strata", [1, 3])
@pytest.mark.parametrize("kind", ["time", "competing", "yes-no"])
def test_a_saved_model_predicts_identically(make_cohort, tmp_path, kind, strata):
    cohort = make_cohort(200, strata=strata)
    data = cohort.data.assign(stage=cohort.data["stage"].cat.rename_categories(["no", "01", "é: #1"]))
    data.loc[:5, "m0"] = np.nan
    other = {"competing": {"competing": ~cohort.event & (data["m1"] > -1)}, "yes-no": {"yes_no": True}}
    cohort = mc.sound_terms(replace(cohort, data=data, terms={"m1": "spline"}, **other.get(kind, {})))
    model = mc.fit_model(cohort)
    model.save(tmp_path / "model.yml")
    loaded = mc.load_model(tmp_path / "model.yml")
    assert loaded.file.model_dump() == model.file.model_dump()
    table = data.astype({"stage": object}).assign(strata=cohort.strata)
    for horizon in [None] if kind == "yes-no" else [0, 10, 12.34]:
        assert_array_equal(loaded.predict(table, horizon), model.predict(cohort, horizon))


def test_a_column_for_every_level_survives_a_first_coefficient_of_zero(make_cohort):
    cohort = every_level(replace(make_cohort().select(["stage"]), clinical=(), molecular=["stage"]))
    model = new_model(cohort, pd.Series({"stage=III": 0.5}), "breslow")
    assert_allclose(model.risk(cohort), 0.5 * ((cohort.data["stage"] == "III") - 1 / 3))


def test_the_training_cohort_is_summarised(make_cohort):
    cohort = make_cohort()
    summary = mc.fit_model(cohort).training
    assert (summary.patients, summary.events) == (120, cohort.n_events)
    assert summary.median_follow_up == mc.median_follow_up(cohort.time, cohort.event)
    assert summary.variables["stage"].counts == {"I": 40, "II": 40, "III": 40}
    assert_allclose(summary.variables["age"].quartiles, cohort.data["age"].quantile([0.25, 0.5, 0.75]), 1e-3)


@pytest.mark.parametrize("kind", ["time", "competing", "yes-no"])
def test_a_file_of_format_1_predicts_as_when_it_was_saved(kind):
    """Never write these files again: they stand for those that users have kept."""
    expected = pd.read_csv(REFERENCE / "format-1" / "chances.csv")
    model = mc.load_model(REFERENCE / "format-1" / f"{kind}.yml")
    assert_allclose(model.predict(expected, None if kind == "yes-no" else 60), expected[kind], rtol=1e-9)


def test_the_manuals_example_runs(tmp_path, monkeypatch, make_cohort, make_expression):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["ours.csv", "theirs.csv"]):
        cohort = make_cohort(seed=seed)
        table = cohort.data.assign(years=cohort.time / 4, died=cohort.event, pgr=np.exp(cohort.data["m0"]))
        table.to_csv(name, index=False)
    for name in ("pilot", "new"):
        genes = make_expression(name)
        genes.values.to_csv(f"{name}.tsv", sep="\t", index_label="gene")
        platinum = genes.samples["response"].map({"R": "resistant", "S": "sensitive"})
        platinum.rename("platinum").to_csv(f"{name}_samples.csv", index_label="sample")
    exec("".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names := {})
    assert len(names["classifier"].predict(names["new"])) == 24
    assert names["chances"].between(0, 1, "neither").sum() == 120


def test_the_manuals_typed_models_by_hand(load):
    bend = (2**3 - 1**3 * 9 / 8) / 81
    risk = np.array([0, 0.03 * 10 + 0.9 - 0.1 * np.log(10) + 0.3 * 2 - 0.8 * bend])
    assert_allclose(load(COX).predict(TWO, 5), 1 - 0.84 ** np.exp(risk))
    assert_allclose(load(COX + "centre: 0.2").predict(TWO, 3), 1 - 0.91 ** np.exp(risk - 0.2))
    assert_allclose(load(LOGISTIC).predict(TWO), expit([0.7 - 1.2, 0.7 - 1.4 + 0.009]))
    first, second = np.exp(0.7) * np.array([0.01, 0.05]), np.array([0.02, 0.13])
    periods = first / (first + second) * -np.expm1(-first - second)
    assert load(COMPETING).predict(TWO, 5)[1] == pytest.approx(periods @ [1, np.exp(-first[0] - second[0])])
    assert [load(text).kind for text in (COX, LOGISTIC, COMPETING)] == ["time", "yes-no", "competing"]
    assert (load(COX).clinical, load(COX).molecular) == (("age", "stage", "nodes"), ("pgr",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_typing_is_forgiven(load, tmp_path, encoding):
    model = load(
        "Variables:\n  pgr: {Coefficient: −1e-1, center: 4}\n  stage: {levels: {III: 1, I: 0}}\n"
        "strata: nodes\nBaseline survival: {0: {5: .9}, 2: {5.0: .8, 7: .5}}",
        encoding,
    )
    model.save(tmp_path / "again.yml")
    for each in (model, mc.load_model(tmp_path / "again.yml")):
        assert_allclose(each.predict(TWO, 5), [1 - 0.9 ** np.exp(0.4), 1 - 0.8 ** np.exp(0.5)])


def test_a_typed_model_invents_nothing(load):
    with pytest.raises(mc.InputError, match="only at 3, 5 years"):
        load(COX).predict(TWO, 4)
    assert load(COX + "between_times: interpolate").predict(TWO, 4)[0] == pytest.approx(
        1 - (0.91 * 0.84) ** 0.5
    )
    assert load(COX + "between_times: flat").predict(TWO, 4)[0] == pytest.approx(1 - 0.91)
    with pytest.raises(mc.InputError, match="'age' is missing"):
        load(COX).predict(TWO.assign(age=[60, np.nan]), 5)
    ranking = load("variables: {age: 1}")
    assert ranking.risk(TWO).tolist() == [60, 70]
    with pytest.raises(mc.InputError, match="no baseline"):
        ranking.predict(TWO, 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format: 2\nnew_key: 1", "format 2.*Upgrade"),
        ("format: one", "has format one.*reads format 1"),
        ("kind: classifier", "load_classifier"),
        ("", "not a model"),
        ("age,stage\n1,2", "not a model"),
        ("variables: {age: 1", "not readable as YAML"),
        ("[" * 500, "nested too deeply"),
        ("intercept: 1", "variables: This key is needed"),
        ("variables: {age: 1, age: 2}", "'age' is given twice"),
        ("variables: {age: &a {coefficient: 1}, pgr: *a}", "alias"),
        ("variables: {age: !!python/object/apply:os.getcwd []}", "variables > age: Give either"),
        (COX.replace("baseline_survival", "baseline_surival"), "Did you mean 'baseline_survival'"),
        (COX.replace("0.03", "high"), "variables > age > coefficient: .*'high'"),
        (COX.replace("0.03", "nan"), "variables > age > coefficient: .*finite"),
        (COX.replace("centre", "centr"), "variables > age: .*Did you mean 'centre'"),
        (COX.replace("I: 0, II: 0.4, ", ""), "variables > stage: List every level"),
        (COX.replace("I: 0, II", "I: 0, i"), "variables > stage: .*differ only"),
        (COX.replace("I: 0, II", "I: 1, II"), "variables > stage: These look like ratios"),
        (COX.replace("III", ">II"), "near line 5.*quotes"),
        (COX.replace("5: 0.84", "5:0.84"), "space after any colon"),
        (COX.replace("log1p", "sqrt"), "variables > pgr > transform"),
        (COX.replace("[0, 1, 9]", "[0, 1, 9, 12]"), "variables > nodes: 2 coefficients do not go with 4"),
        (COX.replace("[0, 1, 9]", "[0, 9, 1]"), "rising order"),
        (COX.replace("knots", "centre: 1, knots"), "centre needs a number for each"),
        (COX.replace("[pgr]", "[pgrr]"), "molecular: .*Did you mean 'pgr'"),
        (COX.replace("0.84", "84"), "baseline_survival > 5: .*less than or equal to 1"),
        (COX.replace("0.84", "0.95"), "baseline_survival: .*can only fall"),
        (COX.replace("{3: 0.91, 5: 0.84}", "0.84"), "baseline_survival: .*{5: 0.8}"),
        (COX + "intercept: 1", "only one of"),
        (COX + "strata: centre", "strata names a column"),
        (COX + "kind: yes-no", "kind is yes-no"),
        (COMPETING.replace("1: 0.02, ", ""), "competing: both events"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_is_named_by_its_key(load, text, cause):
    with pytest.raises(mc.InputError, match=cause):
        load(text)


def test_a_file_that_cannot_be_opened_is_named(tmp_path, load):
    with pytest.raises(mc.InputError, match=r"Cannot read .*none\.yml"):
        mc.load_model(tmp_path / "none.yml")
    with pytest.raises(mc.InputError, match="Cannot write"):
        load(COX).save(tmp_path / "no-folder" / "model.yml")
    with pytest.raises(mc.InputError, match="too large"):
        load("#" * 50_000_001)


def test_a_stratum_in_which_nobody_responded_can_be_saved(make_cohort, tmp_path):
    cohort = make_cohort(strata=2)
    cohort = replace(cohort, event=cohort.event & (cohort.strata == 0), yes_no=True)
    mc.fit_model(cohort).save(tmp_path / "model.yml")
    assert_array_equal(mc.load_model(tmp_path / "model.yml").predict(cohort) > 0, cohort.strata == 0)
