"""A model refuses other units and codes but no real patient, and follows a cohort's unit of time."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binomtest

import markercheck as mc
from markercheck.compendium.cohort_pair import slow_parts
from markercheck.compendium.waiting import announce
from markercheck.compendium.wording import external as words
from markercheck.compendium.wording import external_answers as answers
from markercheck.compendium.wording.external_tables import side_by_side

MGUS = pd.read_csv(Path(__file__).parent / "reference" / "mgus2.csv")
NUMBERS = ["age", "hgb", "creat", "mspike"]
OUTCOME = {"time": "months", "event": "status", "event_value": 2, "competing_value": 1}


def read(table=MGUS, **options):
    return mc.read_cohort(table, clinical=NUMBERS[:3], molecular="mspike", **OUTCOME | options)


@pytest.mark.parametrize("term", ["linear", "rank"])
def test_other_units_and_codes_are_refused_unless_trusted(term):
    model = mc.fit_model(read(terms={"age": term}))
    for table, cause in (
        (MGUS.assign(age=MGUS["age"] * 12), "different units"),
        (MGUS.assign(age=MGUS["age"] / 10), "different units"),
        (MGUS[:1].assign(age=60 * 365), "different units"),
        (MGUS[:1].assign(age=999), "means missing"),
        (MGUS.assign(age=MGUS["age"].mask(MGUS.index == 7, -9)), "means missing"),
    ):
        with pytest.raises(mc.InputError, match=f"^'age'.*{cause}.*trusted"):
            model.predict(table, 60)
        assert model.predict(table, 60, trusted=["age"]).notna().all()


@pytest.mark.parametrize("name", NUMBERS)
def test_real_patients_are_never_refused(name):
    ordered = MGUS.dropna().sort_values(name)
    half = len(ordered) // 2
    for training in (ordered[:half], ordered[half:], MGUS[:80]):
        model = mc.fit_model(read(training, competing_value=None, event_value=[1, 2]))
        for table in (MGUS, ordered[:1], ordered[-1:], ordered[:half], ordered[half:]):
            assert np.isfinite(model.risk(table)).all()


def test_the_oldest_and_the_youngest_can_take_each_others_model():
    young, old = MGUS[MGUS["age"] < 55], MGUS[MGUS["age"] > 85]
    for training, table in ((young, old), (old, young)):
        assert np.isfinite(
            mc.fit_model(read(training, competing_value=None, event_value=[1, 2])).risk(table)
        ).all()


def test_raw_counts_are_refused_where_the_model_had_counts_per_million():
    rng = np.random.default_rng(0)
    genes = pd.DataFrame(rng.lognormal(4, 1, (200, 5))).add_prefix("g")
    model = mc.fit_model(mc.Cohort(genes, rng.exponential(size=200), np.ones(200), (), tuple(genes)))
    assert model.risk(genes.round()).notna().all()
    for millions in (0.1, 3, 30):
        with pytest.raises(mc.InputError, match=r"^'g0'.*raw counts"):
            model.risk((genes * millions).round())


def test_only_a_run_of_very_many_sets_is_announced(capsys):
    for count in (20, 5000):
        announce(slow_parts(read(), {f"set {i}": ["mspike"] for i in range(count)}), 1)
        assert ("shorter list of gene sets" in capsys.readouterr().err) == (count > 20)


def test_a_split_is_made_again_from_the_number(tmp_path):
    cohort = read(split={"age": 70, "mspike": 1.5})
    model = mc.fit_model(cohort)
    raw = cohort.data[NUMBERS]
    assert_allclose(model.predict(raw, 60), model.predict(cohort, 60))
    MGUS.to_csv(tmp_path / "new.csv", index=False)
    _, new, _ = mc.read_cohort_pair({"independent_data": tmp_path / "new.csv", **OUTCOME}, [model])
    assert mc.validate_added_value(model, new).gain.value == mc.validate_added_value(model, cohort).gain.value


def test_a_model_is_converted_to_the_cohorts_unit_of_time():
    months = read()
    model, years = mc.fit_model(months), replace(months, time=months.time / 12, time_unit="years")
    expected, found = mc.validate_model(model, months, 60), mc.validate_model(model, years, 5)
    assert_allclose(found.measures, expected.measures, atol=1e-6)
    assert "converted from months to years" in repr(found)
    result = mc.external_gene_sets(model, years, horizon=5)
    check = result.tests[result.best].validate()
    assert check.expected == pytest.approx(expected.expected)
    assert "times from months to years" in words.verdict(result, check, {})
    for table in (side_by_side(None, [model], years, {}), side_by_side(months, [], years, {})):
        first, second = table.filter(like="Median follow-up", axis=0).iloc[0].astype(float)
        assert first == pytest.approx(second, rel=0.01)


def test_few_events_can_still_show_that_risks_are_too_high():
    data = pd.DataFrame({"risk": np.linspace(0.3, 0.5, 60)})
    cohort = mc.Cohort(data, np.ones(60), np.arange(60) % 10 == 0, (), "risk", yes_no=True)
    check = mc.validate_model("risk", cohort)
    exact = np.array([0.1, *binomtest(6, 60).proportion_ci()])
    assert_allclose(check.measures.loc["observed_expected"], exact / 0.4)
    assert answers.risks(check).startswith("No: they are too high")
