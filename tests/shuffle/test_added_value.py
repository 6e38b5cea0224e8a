"""The whole added-value analysis, its tables, figures and verdict, on the tables that users bring."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

import markercheck as mc
from markercheck import plots
from markercheck.compendium.inputs import check_one_cohort
from markercheck.compendium.wording import added_value_tables as tables
from markercheck.compendium.wording.added_value import finding, verdict
from markercheck.plots.cox import comparable_hazard_ratios
from markercheck.plots.style import GREEN, PINK

QUICK = {"n_shuffles": 39, "n_shuffles_cv": 3, "repeats": 2, "n_jobs": 1}


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def with_gaps(cohort):
    return replace(cohort, data=cohort.data.mask(np.random.default_rng(0).random(cohort.data.shape) < 0.1))


def with_rare_level(cohort):
    stage = cohort.data["stage"].cat.add_categories("rare")
    stage.iloc[np.flatnonzero(~cohort.event & (cohort.time > 10))[:2]] = "rare"
    return replace(cohort, data=cohort.data.assign(stage=stage))


AWKWARD = {
    "more markers than patients": lambda make: make(50, 80),
    "one marker": lambda make: make(markers=1),
    "no clinical block": lambda make: make().select("molecular"),
    "strata and gaps": lambda make: with_gaps(make(strata=3)),
    "a rare level": lambda make: with_rare_level(make()),
    "thirty patients": lambda make: make(30, 3),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_cohorts_get_every_table_and_figure(make_cohort, kind):
    study = mc.AddedValue(AWKWARD[kind](make_cohort), **QUICK)
    assert np.isfinite(list(tables.discrimination(study)["c-index"])).all()
    assert tables.shuffle_tests(study)["p"].between(1 / 40, 1).all()
    assert tables.cross_validation(study)["Folds used"].gt(0).all()
    assert len(tables.coefficients(study))
    assert np.isfinite(
        [tables.numbers(study)[key] for key in ("gain_lower", "gain_upper", "primary_p")]
    ).all()
    assert "nan" not in verdict(study)
    assert plots.hazard_ratios(study.adjusted).axes
    assert "h  LASSO" in texts(plots.model_comparison(study))


def test_models_too_large_to_fit_are_skipped_with_the_reason(make_cohort):
    study = mc.AddedValue(make_cohort(50, 80), **QUICK)
    assert set(study.skipped) == {("none", "molecular"), ("none", "combined")}
    assert "83 columns" in study.skipped["none", "combined"]
    assert "with LASSO repeated" in verdict(study)


def test_the_study_runs_the_tests_that_it_names(make_cohort):
    cohort = make_cohort(signal=0.3)
    model = mc.AddedValue(cohort, ties="efron", unpenalised=["clinical"], rng=3, **QUICK).models["lasso"][
        "combined"
    ]
    options = {"ties": "efron", "unpenalised": "clinical", "rng": 3, "n_shuffles": 39, "n_jobs": 1}
    for ours, recipe in (
        (model.test, {"selection": "lasso"}),
        (model.paper_test, {"selection": "lasso-once", "scheme": "columns"}),
    ):
        expected = mc.shuffle_test(cohort, "molecular", **recipe, **options)
        assert ours.null_distribution == pytest.approx(expected.null_distribution)
        assert ours.statistic == pytest.approx(model.fit.concordance)


def test_the_unit_of_time_changes_only_the_horizon(make_cohort):
    days = make_cohort(signal=0.5)
    first, second = (
        tables.numbers(mc.AddedValue(replace(days, time=days.time * unit), **QUICK)) for unit in (1, 1024)
    )
    assert second.pop("horizon") == pytest.approx(1024 * first.pop("horizon"), rel=0.05)
    assert first == second


def test_the_verdict_follows_the_primary_test(make_cohort):
    study = mc.AddedValue(make_cohort(200, signal=1), **QUICK)
    # The notebook describes this statistic in words, which must change if it does.
    assert (study.primary.statistic_name, study.primary.scheme) == ("adaptive-score", "residuals")
    assert "Answer: yes" in verdict(study)
    assert "run more shuffles" in verdict(study)
    assert "cannot tell" in verdict(study, chosen_on_outcome=True)
    assert (finding(study), finding(study, chosen_on_outcome=True)) == ("yes", "not shown")
    study.primary = replace(study.primary, n_extreme=20)
    assert finding(study) == "not shown"
    assert "was not shown** (p = 0.53, 39 shuffles). That does not show that there is none." in verdict(study)


def test_without_clinical_variables_the_verdict_claims_no_added_value(make_cohort):
    text = verdict(mc.AddedValue(make_cohort(200, signal=1).select("molecular"), **QUICK))
    assert "evidence of prognostic value" in text
    assert "says nothing about *added* value" in text


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"time": "days"}, "data names no file"),
        ({"data": "a.csv", "cohort": "tcga-kidney"}, "not both"),
        ({"data": "a.csv", "time": "days"}, "Set event"),
        ({"cohort": "gse4335"}, "no survival cohort"),
        ({"compare_with_paper": True}, "set outcome"),
    ],
)
def test_parameters_that_name_no_one_cohort_are_refused(given, cause):
    with pytest.raises(mc.InputError, match=cause):
        check_one_cohort(dict.fromkeys(["data", "cohort", "outcome", "compare_with_paper"]) | given)


def test_histograms_split_at_the_actual_value_and_star_only_valid_tests(make_cohort):
    test = mc.shuffle_test(make_cohort(), n_shuffles=99, n_jobs=1)
    bars = {
        patch.get_facecolor()[:3]: patch.get_data().values.sum()
        for patch in plots.null_histogram(test).axes[0].patches
    }
    assert bars == {to_rgb(GREEN): 99 - test.n_extreme, to_rgb(PINK): test.n_extreme}
    significant = replace(test, n_extreme=0)
    assert "p = 0.010 *" in texts(plots.null_histogram(significant))
    assert "p = 0.010" in texts(plots.null_histogram(replace(significant, selection="lasso-once")))


def test_the_diagram_moves_only_what_each_scheme_moves():
    observed, everything, columns, rows = (
        np.asarray(a.collections[0].get_array()) for a in plots.shuffle_diagram().axes
    )
    assert (everything[:, 0] == observed[:, 0]).all()
    assert (everything != observed)[:, 1:].any(axis=0).all()
    assert (columns[:, :3] == observed[:, :3]).all()
    assert np.ptp(columns[:, 3:], axis=1).any()
    assert not np.ptp(rows[:, 3:], axis=1).any()


def test_hazard_ratios_in_figures_do_not_depend_on_units(make_cohort):
    years = make_cohort()
    days = replace(years, data=years.data.assign(age=365 * years.data["age"]))
    first, second = (comparable_hazard_ratios(mc.fit_cox(cohort))["hazard_ratio"] for cohort in (years, days))
    assert first.is_monotonic_decreasing
    assert second.to_dict() == pytest.approx(first.to_dict())
    assert first["stage=III"] == pytest.approx(np.exp(mc.fit_cox(years).coefficients["stage=III"]))


def test_a_spline_has_one_hazard_ratio_between_its_outer_knots(make_cohort):
    cohort = replace(make_cohort(), terms={"age": [45, 60, 75]})
    fit, pair = mc.fit_cox(cohort), cohort.take(np.array([0, 0]))
    young, old = fit.predict(replace(pair, data=pair.data.assign(age=[45.0, 75.0])))
    ratios = comparable_hazard_ratios(fit)["hazard_ratio"].filter(like="age,")
    assert ratios.to_dict() == pytest.approx({"age, 75 against 45": np.exp(old - young)})
