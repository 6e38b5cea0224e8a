import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import markercheck as mc
from markercheck.survival.measures import paired_measures
from markercheck.survival.predictions import Prediction
from markercheck.survival.validation import validate_model

R = json.loads((Path(__file__).parents[1] / "reference" / "validation.json").read_text())
KINDS = ("pbc_in_years", "pbc_or_transplant_in_years", "hepatomegaly")


def reference(name):
    patients = pd.DataFrame(R[name]["patients"])
    competing = patients["status"] == 2
    cohort = mc.Cohort(
        patients[["small", "large"]],
        patients.get("time", np.ones(len(patients))),
        patients["status"] == 1,
        ("small",),
        ("large",),
        competing=competing if competing.any() else None,
        yes_no="time" not in patients,
    )
    return cohort, R[name].get("horizon"), R[name]["threshold"]


@pytest.mark.parametrize("name", R)
def test_measures_and_differences_equal_r(name):
    result = validate_model("large", *reference(name), against="small")
    for part in ("measures", "differences"):
        for measure, expected in R[name][part].items():
            (estimate, *limits), found = np.atleast_1d(expected), getattr(result, part).loc[measure]
            assert found["estimate"] == pytest.approx(estimate, abs=1e-5), measure
            # riskRegression divides variances by n - 1, and our gain in a yes/no AUC allows for few events.
            tolerance = 0.02 * np.ptp(expected) if measure in ("auc", "brier") else 1e-5
            assert_allclose(found.iloc[1:][: len(limits)], limits, rtol=0, atol=tolerance, err_msg=measure)
    assert result.measures.notna().all(axis=None)


def test_the_calibration_band_equals_survfit():
    curve = validate_model("large", *reference("colon")).calibration
    expected = pd.DataFrame(R["colon"]["curve"]).sort_values("predicted")
    for limit in ("lower", "upper"):
        between = np.interp(curve["predicted"], expected["predicted"], expected[limit])
        assert_allclose(curve[limit], between, atol=1e-3)


@pytest.mark.parametrize("name", ["colon", "mgus2", "pbc_or_transplant_in_years"])
def test_incidence_and_its_limits_equal_survfit(name):
    cohort, horizon, _ = reference(name)
    chance, error = R[name]["incidence"]
    power = np.exp(1.959964 * error / (1 - chance) / np.log(1 - chance))
    found = cohort.observed.incidence().loc[:horizon].iloc[-1]
    assert_allclose(found.iloc[2:], 1 - (1 - chance) ** np.array([1, power, 1 / power]), rtol=1e-6)


def test_wolbers_c_equals_a_sum_over_every_pair_within_strata():
    cohort, horizon, _ = reference("pbc_or_transplant_in_years")
    cohort = replace(cohort, strata=np.arange(len(cohort)) % 3)
    time, event, ended, risk = cohort.time, cohort.event, cohort.observed.ended, cohort.data["large"]
    staying = {t: 1 - np.mean(time[(time > t) | ((time == t) & ~ended)] == t) for t in np.unique(time)[:-1]}
    followed = [np.prod([share for t, share in staying.items() if t < until]) for until in time]
    ordered = every = 0
    for i in np.flatnonzero(event & (time <= horizon)):
        for j in np.flatnonzero(cohort.strata == cohort.strata[i]):
            if time[j] > time[i] or (time[j] == time[i] and not event[j]) or cohort.competing[j]:
                weight = 1 / followed[i] / max(followed[i], followed[j])
                ordered, every = ordered + weight * (1 + np.sign(risk[i] - risk[j])) / 2, every + weight
    assert validate_model("large", cohort, horizon).measures.loc["uno_c", "estimate"] == pytest.approx(
        ordered / every
    )


@pytest.mark.parametrize("name", KINDS)
def test_influence_is_the_effect_of_counting_a_patient_more(name):
    cohort, horizon, threshold = reference(name)
    chance, copies = cohort.data["large"].to_numpy(), 100

    def measured(rows):
        prediction = Prediction(chance[rows], chance[rows])
        return paired_measures(cohort.observed.take(rows), prediction, horizon or 1, threshold)

    everyone = np.arange(len(cohort))
    found = measured(everyone)
    for patient in everyone[::25]:
        moved = measured(np.append(np.tile(everyone, copies), patient))
        for measure in found.keys() - {"uno_c"}:
            change = copies * (moved[measure].value - found[measure].value)
            assert change == pytest.approx(found[measure].influence[patient], rel=2e-3, abs=1e-7), measure


@pytest.mark.parametrize("name", KINDS)
def test_a_model_is_judged_as_its_predictions_are(name):
    cohort, horizon, threshold = reference(name)
    model = mc.fit_model(cohort)
    result = validate_model(model, cohort, horizon, threshold)
    ready = validate_model(model.predict(cohort.data, horizon)[::-1], cohort, horizon, threshold)
    assert_allclose(result.measures, ready.measures, atol=1e-7)
    assert result.decisions.loc["model"].tolist() == result.measures.loc["net_benefit"].tolist()
    assert_allclose(result.net_benefit.loc[threshold], result.decisions["estimate"][:2])
    assert result.observed / result.expected == result.measures.loc["observed_expected", "estimate"]


def test_a_stratified_model_has_a_slope_of_one_in_its_own_patients(make_cohort):
    cohort = make_cohort(300, strata=3)
    cohort = replace(cohort, time=np.minimum(cohort.time, 20), event=cohort.event & (cohort.time <= 20))
    fit = mc.fit_cox(cohort, "efron")
    found = validate_model(fit.model, cohort, 20).measures["estimate"]
    assert found[["slope", "harrell_c"]].tolist() == pytest.approx([1, fit.concordance])
    with pytest.raises(mc.InputError, match="strata"):
        validate_model(fit.model, replace(cohort, strata=None), 20)


@pytest.mark.parametrize("name", ["colon", "mgus2"])
def test_censoring_everyone_at_the_horizon_changes_nothing(name):
    cohort, horizon, threshold = reference(name)
    horizon += 0.5
    seen = cohort.time <= horizon
    competing = None if cohort.competing is None else cohort.competing & seen
    cut = replace(cohort, time=cohort.time.clip(max=horizon), event=cohort.event & seen, competing=competing)
    assert_allclose(*(validate_model("large", each, horizon, threshold).measures for each in (cut, cohort)))


def test_a_score_or_a_percentage_gives_only_discrimination():
    cohort, horizon, threshold = reference("colon")
    percent, expected = 100 * cohort.data["large"], validate_model("large", cohort, horizon).measures[:3]
    result = validate_model(percent, cohort, horizon)
    assert result.measures.equals(expected)
    assert "divide them by 100" in repr(result)
    assert validate_model("large", cohort, horizon, scores=True).measures.equals(expected)
    untimed = validate_model(percent, cohort).measures["estimate"]
    assert untimed.index.tolist() == ["harrell_c", "uno_c"]
    assert untimed["harrell_c"] == pytest.approx(mc.concordance(cohort.time, cohort.event, percent).value)
    with pytest.raises(mc.InputError, match="Divide percentages"):
        validate_model(percent, cohort, horizon, threshold)


def test_a_patient_without_a_prediction_is_left_out_of_both_models_and_counted():
    cohort, horizon, _ = reference("colon")
    known = np.arange(len(cohort)) >= 7
    result = validate_model("large", cohort, horizon, against=cohort.data["small"].where(known))
    assert result.cohort.exclusions.to_numpy().tolist() == [["no prediction", 7]]
    assert result.measures.equals(validate_model("large", cohort.take(known), horizon).measures)


@pytest.mark.parametrize("name", KINDS)
def test_certain_constant_and_two_valued_predictions(name):
    cohort, horizon, threshold = reference(name)
    chance = cohort.data["large"]
    rounded = validate_model(chance.round(1).mask(chance > 0.8, 1), cohort, horizon, threshold)
    assert np.isfinite(rounded.measures).all(axis=None)
    assert "0 or 1" in repr(rounded)
    assert validate_model(0.2 + 0.4 * (chance > 0.4), cohort, horizon).measures.notna().all(axis=None)
    constant = validate_model(0 * chance + 0.35, cohort, horizon, threshold, against=0 * chance + 0.35)
    assert constant.measures.loc["auc"].tolist() == pytest.approx([0.5] * 3)
    assert np.isnan(constant.measures.loc["slope", "estimate"])
    assert constant.measures.loc["ici", "estimate"] == pytest.approx(abs(constant.observed - 0.35))
    assert not constant.differences["estimate"].any()


def test_flawless_predictions_get_no_interval_of_zero_width():
    cohort = reference("hepatomegaly")[0]
    result = validate_model(0.2 + 0.6 * cohort.event, cohort)
    assert_allclose(result.measures.loc["auc"], [1, np.nan, np.nan])
    assert "separate the outcomes completely" in repr(result)


def test_few_events_get_estimates_without_limits():
    cohort, horizon, _ = reference("colon")
    result = validate_model("large", cohort.take(np.arange(15)), horizon, against="small")
    assert list(result.measures.dropna().index) == ["observed_expected"]
    assert result.measures["estimate"].isna().sum() == 2
    assert result.differences.loc["harrell_c"].notna().all()
    assert "too few" in repr(result)


def test_net_benefit_is_unknown_if_no_treated_patient_was_followed_to_the_horizon():
    curve = mc.check_predictions([1, 2, 5, 6], [1, 0, 0, 0], [0.9, 0.8, 0.1, 0.1], horizon=4).net_benefit
    assert_allclose(curve.loc[[0.1, 0.5, 0.9, 0.95], "model"], [0.15 / 0.9, np.nan, 0.25, 0])


def test_sparing_a_handful_of_patients_is_not_shown_to_beat_treating_everyone():
    # At a true chance of 0.4, five patients in a row are without the event one time in thirteen.
    cohort, _, threshold = reference("hepatomegaly")
    chance = np.full(len(cohort), 0.6)
    chance[np.flatnonzero(~cohort.event)[:5]] = 0.3
    gain = validate_model(chance, cohort, threshold=threshold).decisions.loc["difference"]
    assert gain["estimate"] == pytest.approx(5 * 0.4 / 0.6 / len(cohort))
    assert gain["lower"] < 0


def test_a_model_without_a_baseline_has_ranks_and_a_slope(tmp_path):
    cohort, horizon, _ = reference("colon")
    (tmp_path / "model.yml").write_text("format: 1\nvariables: {large: {coefficient: 3}}")
    found = validate_model(mc.load_model(tmp_path / "model.yml"), cohort, horizon).measures["estimate"]
    assert found.index.tolist() == ["harrell_c", "uno_c", "auc", "slope"]
    cut = replace(cohort, event=cohort.event & (cohort.time <= horizon)).select("large")
    assert found["slope"] == pytest.approx(mc.fit_cox(cut, "efron").coefficients["large"] / 3)


def test_mistakes_are_refused_with_the_cause():
    cohort, horizon, _ = reference("colon")
    model, chance = mc.fit_model(replace(cohort, time_unit="days")), cohort.data["large"]
    for cause, arguments in {
        "Give the horizon": (model, cohort),
        "same unit": (chance, cohort, 5),
        "Hardly any event": (chance, cohort, 30),
        "in days and the cohort in cycles": (model, replace(cohort, time_unit="cycles"), horizon),
        "set `response`": (mc.fit_model(reference("hepatomegaly")[0]), cohort, horizon),
        "yes/no.*set `time` and `event`": (model, reference("hepatomegaly")[0]),
        "such as 0.2": (chance, cohort, horizon, 23),
        "Did you mean 'large'": ("larg", cohort, horizon),
        "no entry for the patients '0'": (chance.set_axis(chance.index + 1), cohort, horizon),
        "several predictions": (pd.concat([chance, chance[:1]]), cohort, horizon),
        "as numbers": (chance.map("{:.0%}".format), cohort, horizon),
        "not a DataFrame": (model, cohort.data, horizon),
        "load_model": ("model.yml", cohort, horizon),
        "one finite prediction": ([0.1, 0.2], cohort, horizon),
    }.items():
        with pytest.raises(mc.InputError, match=cause):
            validate_model(*arguments)


def test_a_column_of_the_users_table_is_never_matched_to_the_wrong_patients():
    table = pd.DataFrame(R["colon"]["patients"])
    table["pid"], horizon = np.arange(len(table))[::-1], reference("colon")[1]
    columns = {"time": "time", "event": "status", "molecular": "large"}
    numbered, named = (mc.read_cohort(table, id=name, **columns) for name in ("data row", "pid"))
    expected = validate_model("large", numbered, horizon).measures
    assert_allclose(validate_model(table["large"], numbered, horizon).measures, expected)
    assert_allclose(validate_model(table.set_index("pid")["large"][::-1], named, horizon).measures, expected)
    for cohort in (numbered.take(np.arange(len(table) - 1)), named):
        with pytest.raises(mc.InputError, match="row number"):
            validate_model(table["large"], cohort, horizon)


def test_other_units_and_imputed_values_are_noted(make_cohort):
    model, cohort = mc.fit_model(make_cohort(400)), make_cohort(400, seed=1)
    assert not validate_model(model, cohort, 20).notes
    data = cohort.data.assign(age=12 * cohort.data["age"])
    data.loc[:2, "m0"] = np.nan
    notes = " ".join(validate_model(model, replace(cohort, data=data), 20).notes)
    assert "'age'" in notes
    assert "mean: 3." in notes
