"""A model of any outcome predicts from a plain table as R does (reference/model.R), and holds no patient."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import markercheck as mc
from markercheck.summarising import new_model

REFERENCE = Path(__file__).parent / "reference"
R = json.loads((REFERENCE / "model.json").read_text())
MGUS = pd.read_csv(REFERENCE / "mgus2.csv")
NEW = MGUS.iloc[::67]


def mgus(kind, stratified=False):
    data = MGUS[["age", "hgb", "creat", "mspike", *["sex"] * (not stratified)]]
    cohort = mc.Cohort(
        data if stratified else data.astype({"sex": "category"}),
        MGUS["months"],
        MGUS["status"] > 0,
        data.columns.drop("mspike"),
        "mspike",
        MGUS["sex"] if stratified else None,
        terms={"hgb": [10, 13, 16], "creat": "log"},
        strata_name="sex",
    )
    if kind == "competing":
        return replace(cohort, event=MGUS["status"] == 1, competing=MGUS["status"] == 2)
    return replace(cohort, event=MGUS["status"] == 2, yes_no=True) if kind == "yes-no" else cohort


@pytest.mark.parametrize("kind", ["time", "competing"])
@pytest.mark.parametrize("expected", R["models"], ids=["efron", "breslow", "stratified"])
def test_chances_equal_survfit_and_predict_risk(kind, expected):
    model = mc.fit_model(mgus(kind, expected["stratified"]), expected["ties"])
    assert model.kind == kind
    assert_allclose([model.predict(NEW, horizon) for horizon in R["horizons"]], expected[kind], atol=1e-7)


def test_an_event_at_the_horizon_counts_in_any_unit():
    months = mc.fit_model(mgus("competing"))
    years = mc.fit_model(replace(mgus("competing"), time=MGUS["months"] / 12))
    for horizon in range(1, 40):
        assert_allclose(years.predict(NEW, horizon * (1 / 12)), months.predict(NEW, horizon))


def test_a_stratum_is_not_predicted_past_its_own_follow_up():
    cohort = mgus("time", stratified=True)
    lost = (cohort.strata == "F") & (cohort.time > 50)
    model = mc.fit_model(replace(cohort, time=np.where(lost, 50, cohort.time), event=cohort.event & ~lost))
    assert model.predict(NEW[NEW["sex"] == "M"], 60).between(0, 1).all()
    with pytest.raises(mc.InputError, match=r"to 50 .* in the stratum 'F'"):
        model.predict(NEW, 60)


def test_a_polars_table_is_taken():
    model, polars = mc.fit_model(mgus("time", stratified=True)), pytest.importorskip("polars")
    assert_allclose(model.predict(polars.from_pandas(NEW), 60), model.predict(NEW, 60))


def test_a_model_predicts_at_the_time_where_follow_up_was_cut_off():
    cohort = mgus("time")
    cut = replace(cohort, time=np.minimum(cohort.time, 77.7), event=cohort.event & (cohort.time <= 77.7))
    assert mc.fit_model(cut).follow_up == 77.7


def test_a_yes_no_outcome_gets_glm_and_is_labelled_so():
    cohort, expected = mgus("yes-no"), R["logistic"]
    fit = mc.fit_cox(cohort)
    assert_allclose(mc.fit_model(cohort).predict(NEW), expected["chances"], atol=1e-8)
    assert_allclose(fit.odds_ratios[["odds_ratio", "lower", "upper"]], expected["odds_ratios"], rtol=1e-6)
    assert mc.likelihood_ratio_test(cohort).statistic == pytest.approx(expected["chi_square"])
    assert re.match("Logistic model.*AUC", repr(fit))
    assert "hazard" not in repr(fit)
    assert mc.plots.hazard_ratios(fit).axes[0].get_xlabel().startswith("Odds ratio")
    for mistake, cause in (
        (lambda: fit.hazard_ratios, "odds_ratios"),
        (lambda: mc.schoenfeld_test(fit), "no follow-up"),
        (lambda: mc.plots.kaplan_meier(cohort, "sex"), "no follow-up"),
        (lambda: fit.model.predict(NEW, 5), "no horizon"),
        (lambda: mc.fit_cox(mgus("time")).odds_ratios, "hazard_ratios"),
    ):
        with pytest.raises(mc.InputError, match=cause):
            mistake()


def test_each_stratum_of_a_logistic_model_expects_its_own_events():
    cohort = mgus("yes-no", stratified=True)
    left = cohort.event - mc.fit_model(cohort).predict(MGUS)
    assert_allclose(left.groupby(MGUS["sex"]).sum(), 0, atol=1e-8)


def test_with_no_variable_the_chance_is_aalen_and_johansens():
    cohort = mgus("competing").select([])
    chance = mc.fit_model(cohort).predict(NEW, 240)
    assert_allclose(chance, cohort.observed.incidence()["incidence"].loc[:240].iloc[-1])
    [curve] = mc.plots.kaplan_meier(cohort, {"All": np.ones(len(cohort))}).axes[0].lines
    assert np.interp(240, *curve.get_data()) == pytest.approx(100 * chance.iloc[0], abs=0.2)


def test_a_competing_event_that_never_happened_or_is_too_rare():
    cohort = mgus("time")
    never = mc.fit_model(replace(cohort, competing=np.zeros(len(cohort)))).predict(NEW, 60)
    assert_allclose(never, mc.fit_model(cohort).predict(NEW, 60), atol=0.02)
    with pytest.raises(mc.InputError, match="competing event cannot be modelled"):
        mc.fit_model(replace(cohort, competing=~cohort.event & ((~cohort.event).cumsum() < 3)))


def test_extreme_patients_get_chances_between_zero_and_one():
    chances = mc.fit_model(mgus("competing")).predict(
        NEW.assign(age=np.linspace(-1e4, 1e4, len(NEW))), 400, trusted=True
    )
    assert chances.between(0, 1).all()


def test_a_model_from_the_lasso_needs_only_the_markers_that_it_kept(make_cohort):
    cohort = make_cohort(markers=12, signal=1)
    beta = mc.lasso_select(cohort, 20, unpenalised="clinical").coefficients
    model = new_model(cohort, beta, "breslow")
    assert model.molecular == tuple(name for name in cohort.molecular if beta[name]) != cohort.molecular
    risk = model.risk(cohort.data[[*model.clinical, *model.molecular]])
    assert np.ptp(risk - cohort.design.matrix @ beta) < 1e-12


@pytest.mark.parametrize("size", [60, 1000])
@pytest.mark.parametrize("shape", [np.exp, lambda z: np.round(60 + 10 * z), lambda z: np.maximum(z, 0) / 3])
def test_a_models_ranks_follow_the_exact_ones_into_the_tails(make_cohort, size, shape):
    z = np.random.default_rng(1).normal(size=size)
    cohort = make_cohort(size).select(["age"])
    fit = mc.fit_cox(replace(cohort, data=cohort.data.assign(age=shape(z)), terms={"age": "rank"}))

    def error(values):
        table = pd.DataFrame({"age": values})
        return abs(fit.model.terms.apply(table).matrix - fit.cohort.encoder.apply(table).matrix)

    assert error(shape(np.linspace(-4, 4, 2001))).mean() < 0.02
    assert error(shape(z)).max() < 0.1
    assert error(shape(np.array([-9, 9]))).max() < 1e-6
    values, patients = np.unique(shape(z), return_counts=True)
    assert error(values[patients > 2]).max(initial=0) < 1e-6


def test_a_contrast_of_a_level_is_its_ratio_and_of_a_spline_a_difference_in_risk():
    fit = mc.fit_cox(mgus("time"))
    assert_allclose(fit.contrast("sex", ["M"], "F").iloc[0], fit.hazard_ratios.loc["sex=M"])
    low, high = fit.predict(NEW.iloc[[0, 0]].assign(hgb=[11, 15]))
    assert fit.contrast("hgb", [15], 11).loc[15, "coefficient"] == pytest.approx(high - low)


def test_a_table_as_typed_gives_the_fitted_risks(make_cohort):
    cohort = mc.sound_terms(make_cohort(signal=1))
    fit = mc.fit_cox(cohort)
    table = cohort.data.assign(stage=" " + cohort.data["stage"].astype(str).str.lower(), note="x").iloc[
        ::-1, ::-1
    ]
    assert_allclose(fit.predict(table), fit.risk[::-1])
    assert fit.model.predict(table, horizon=10).index.equals(table.index)


def test_numeric_codes_match_their_levels(make_cohort):
    cohort = make_cohort()
    coded = cohort.data.assign(stage=cohort.data["stage"].cat.rename_categories(["1", "2", "3"]))
    fit = mc.fit_cox(replace(cohort, data=coded))
    assert_allclose(fit.predict(coded.astype(float)), fit.risk)


@pytest.mark.parametrize("competing", [False, True])
def test_a_file_holds_no_id_or_value_of_a_patient(make_cohort, tmp_path, competing):
    cohort = make_cohort()
    cohort = replace(
        mc.sound_terms(cohort),
        data=cohort.data.rename(index="patient-{}".format),
        competing=~cohort.event if competing else None,
    )
    mc.fit_model(cohort).save(tmp_path / "model.yml")
    text = (tmp_path / "model.yml").read_text()
    written = np.array(re.findall(r"-?\d+\.\d+(?:e-?\d+)?", text), float)
    own = cohort.data.select_dtypes(float).to_numpy().ravel()
    assert "patient-" not in text
    assert len(written) > 200
    assert not np.isclose(written[:, None], own, rtol=1e-8, atol=0).any()


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda data: data.rename(columns={"age": "Age"}), {}, "Did you mean 'Age'"),
        (lambda data: data.drop(columns=["age", "m0"]), {}, "no column 'age'.*also needs 'm0'"),
        (lambda data: data.assign(age=np.nan), {}, "'age' is missing for every patient"),
        (lambda data: data.assign(stage="IV"), {}, "never saw 'IV'"),
        (lambda data: data.assign(age="old"), {}, "'age' is numeric in the model"),
        (lambda data: data.assign(age=np.inf), {}, "'age' holds an infinite"),
        (lambda data: data.iloc[:, [0, *range(6)]], {}, "two columns called 'age'"),
        (pd.DataFrame.copy, {"horizon": None}, "Give the horizon"),
        (lambda data: data.to_numpy(), {}, "Expected a DataFrame"),
        (pd.DataFrame.copy, {"horizon": 1e6}, "same unit"),
        (pd.DataFrame.copy, {"strata": None}, "stratum"),
        (pd.DataFrame.copy, {"strata": [7] * 120}, "only the strata '0', '1'"),
    ],
)
def test_what_a_model_cannot_predict_is_named(make_cohort, change, options, cause):
    cohort = make_cohort(strata=2)
    with pytest.raises(mc.InputError, match=cause):
        mc.fit_model(cohort).predict(
            change(cohort.data), **{"horizon": 10, "strata": cohort.strata} | options
        )


def test_a_merged_level_takes_its_parts(make_cohort):
    cohort = make_cohort()
    merged = cohort.data["stage"].map({"I": "I or II", "II": "I or II", "III": "III"}).astype("category")
    fit = mc.fit_cox(replace(cohort, data=cohort.data.assign(stage=merged)))
    assert_allclose(fit.model.risk(cohort.data), fit.risk)
