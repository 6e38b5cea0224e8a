"""The whole added-value analysis, its tables, figures and verdict, on the tables that users bring."""

import re
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

import markercheck as mc
from markercheck import plots
from markercheck.compendium.inputs import check_one_cohort, wants_paper_tests
from markercheck.compendium.notebooks import code_cells, is_shown, parameters_of, read_notebook
from markercheck.compendium.tables import as_html, tabulate
from markercheck.compendium.wording import verleyen as tables
from markercheck.compendium.wording.added_value_verdict import finding, verdict
from markercheck.plots.cox import comparable_hazard_ratios
from markercheck.plots.style import GREEN, PINK
from markercheck.resources import ROOT
from markercheck.survival.gain import Gain, paired_gain

QUICK = {"n_shuffles": 39, "repeats": 2, "n_jobs": 1}


@pytest.fixture
def analyse(monkeypatch):
    """Run the notebook's cells on a cohort, and give their variables. The report only takes notes."""

    def run(cohort, edit=("", ""), **given):
        notebook = read_notebook(ROOT, "added-value")
        settings = {name: each.default for name, each in parameters_of(notebook).items()} | QUICK | given
        report = Mock(parameters=settings)
        monkeypatch.setattr("markercheck.compendium.report.Report", lambda *_: report)
        monkeypatch.setattr(mc, "load_cohort", lambda *_, **__: cohort)
        names = dict(settings)
        for cell in code_cells(notebook)[2:]:
            exec(cell.source.replace(*edit), names)
        values = {key: value for call in report.record.call_args_list for key, value in call.kwargs.items()}
        said = " ".join(call.args[0] for call in report.say.call_args_list)
        return SimpleNamespace(**names, values=values, said=said, verdict=report.verdict.call_args.args[0])

    return run


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def with_gaps(cohort):
    return replace(cohort, data=cohort.data.mask(np.random.default_rng(0).random(cohort.data.shape) < 0.1))


def with_rare_level(cohort):
    stage = cohort.data["stage"].cat.add_categories("rare")
    stage.iloc[np.flatnonzero(~cohort.event & (cohort.time > 10))[:2]] = "rare"
    return replace(cohort, data=cohort.data.assign(stage=stage))


def with_categories(cohort):
    bands = pd.qcut(cohort.data["m0"], 3, ["low", "a$b$", "high"])
    return replace(cohort, data=cohort.data.assign(m0=bands, m1=(cohort.data["m1"] > 0).astype(float)))


AWKWARD = {
    "more markers than patients": lambda make: make(50, 80),
    "one marker": lambda make: make(markers=1),
    "no clinical block": lambda make: make().select("molecular"),
    "strata and gaps": lambda make: with_gaps(make(strata=3)),
    "a rare level": lambda make: with_rare_level(make()),
    "binary and categorical markers": lambda make: with_categories(make(signal=1)),
    "thirty patients": lambda make: make(30, 3),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_cohorts_get_every_table_and_figure(analyse, make_cohort, kind):
    run = analyse(AWKWARD[kind](make_cohort), n_shuffles_cv=3)
    assert np.isfinite(list(tables.discrimination(run.comparison, run.judged_at)["c-index"])).all()
    assert tables.shuffle_tests(run.comparison)["p"].between(1 / 40, 1).all()
    assert run.corrected["Folds used"].gt(0).all()
    assert len(tables.coefficients(run.comparison))
    assert np.isfinite([run.values[key] for key in ("gain_lower", "gain_upper", "primary_p")]).all()
    assert "nan" not in run.verdict
    assert run.by_group.axes
    assert "h  LASSO" in texts(run.figure_1)


def test_models_too_large_to_fit_are_skipped_with_the_reason(analyse, make_cohort):
    cohort = make_cohort(50, 80)
    run = analyse(cohort, paper_tests=True)
    for comparison in (run.comparison, mc.AddedValue(cohort, **QUICK)):
        assert comparison.skipped.keys() == {("none", "molecular"), ("none", "combined")}
    assert "The combined model with all variables was not fitted. Its 83 columns" in run.said


@pytest.mark.parametrize("kind", ["strata and gaps", "no clinical block"])
def test_the_one_object_gives_the_notebooks_numbers(analyse, make_cohort, kind):
    cohort = AWKWARD[kind](make_cohort)
    given = {"ties": "efron", "scheme": "columns", "unpenalised": ["clinical", "m0"], "stop_after": 20}
    given["n_shuffles_cv"] = 3
    run, study = analyse(cohort, seed=3, **given), mc.AddedValue(cohort, rng=3, **given, **QUICK)
    assert tables.recorded(study, with_cv_tests=True).items() <= run.values.items()
    assert (study.primary.pvalue, study.effect.gain) == (run.primary.pvalue, run.effect.gain)
    assert study.horizon == run.judged_at
    record = mc.cross_validate(cohort.select("clinical"), repeats=2, ties="efron", rng=3, n_jobs=1)
    expected = paired_gain(record, study.widest("lasso").validation)
    assert study.gain_of(study.widest("lasso")) == run.gains[run.comparison.widest("lasso")] == expected
    assert texts(plots.model_comparison(study)) == texts(run.figure_1)
    assert texts(plots.cross_validated_tests(study)) == texts(run.figure_s2)


def test_an_edited_step_changes_the_verdict(analyse, make_cohort):
    edit = "(unexplained, n_shuffles=n_shuffles", "(unexplained, n_shuffles=9"
    run = analyse(make_cohort(200, signal=1), edit)
    assert "none yet.** So few shuffles cannot give p ≤ 0.05 (p = 0.10, 9 shuffles)" in run.verdict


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


def test_the_unit_of_time_changes_only_the_horizon(analyse, make_cohort):
    days = make_cohort(signal=0.5)
    first, second = (analyse(replace(days, time=days.time * unit)).values for unit in (1, 1024))
    assert second.pop("horizon") == pytest.approx(1024 * first.pop("horizon"), rel=0.05)
    assert second.pop("median_follow_up") == 1024 * first.pop("median_follow_up")
    assert second.pop("observed_risk") == pytest.approx(first.pop("observed_risk"), abs=0.05)
    assert first == second


def test_the_verdict_follows_the_primary_test(analyse, make_cohort):
    cohort = make_cohort(200, signal=1)
    run = analyse(cohort)
    # The notebook describes this statistic in words, which must change if it does.
    assert (run.primary.statistic_name, run.primary.scheme) == ("adaptive-score", "residuals")
    assert "Answer: yes" in run.verdict
    assert "run more shuffles" in run.verdict
    assert run.values["finding"] == "yes"
    weak = replace(run.primary, n_extreme=20)
    assert finding(cohort, weak) == "not shown"
    text = verdict(cohort, weak, replace(run.effect, gain=Gain(0.6, 0.61, 0.02)), run.effects)
    assert "was not shown** (p = 0.53, 39 shuffles). That does not show that there is none." in text


@pytest.mark.parametrize(
    ("n_extreme", "gain", "headline"),
    [
        (0, Gain(0.6, 0.65, 0.01), "yes, there is evidence of added value, and prediction improves"),
        (0, Gain(0.6, 0.605, 0.001), "but the gain in prediction is small**"),
        (0, Gain(0.6, 0.601, 0.001), "but the gain in prediction is small at most"),
        (0, Gain(0.6, 0.65, 0.05), "but the gain in prediction is uncertain"),
        (0, Gain(0.6, 0.55, 0.01), "but the gain in prediction is negative"),
        (20, Gain(0.6, 0.65, 0.01), "not shown, although the gain's interval lies above zero"),
        (20, Gain(0.6, 0.55, 0.01), "not shown, and prediction got worse"),
        (
            20,
            Gain(0.6004, 0.6126, 0.01),
            "from 0.6004 without the markers to 0.6126 with them, a gain of 0.0122",
        ),
    ],
)
def test_the_headline_tells_both_the_evidence_and_the_gain(make_cohort, n_extreme, gain, headline):
    cohort = make_cohort(markers=1, signal=-1)
    test = replace(mc.primary_test(cohort, n_shuffles=39, n_jobs=1), n_extreme=n_extreme)
    effect = replace(mc.effect_size(cohort, repeats=1, n_jobs=1), gain=gain)
    text = verdict(cohort, test, effect, mc.marker_effects(cohort))
    assert headline in text
    assert "higher m0 goes with lower risk" in text
    assert ("allows for less than the test does" in text) == (n_extreme == 20)


def test_a_users_report_has_their_labels_and_one_number_for_one_thing(analyse, make_cohort, tmp_path):
    cohort, file = make_cohort(200, 2, signal=1), tmp_path / "study.csv"
    cohort.data.assign(days=cohort.time, died=cohort.event.astype(int)).to_csv(file, index=False)
    roles = {"time": "days", "event": "died", "clinical": ["age", "stage"], "molecular": ["m0", "m1"]}
    run = analyse(None, data=file, labels={"m0": "Ki", "m1": "PR", "stage": "FIGO"}, **roles)
    methods = " ".join(run.report.methods.call_args.args[0].split())
    assert "can Ki and PR help to predict the outcome “died” beyond age and FIGO?" in run.verdict
    assert "Ki and PR, beyond age and FIGO, for predicting the outcome “died”" in methods
    shown = [call for call in run.report.table.call_args_list if not call.kwargs.get("patients")]
    cells = " ".join(as_html(tabulate(call.args[0]), digits=call.kwargs.get("digits", 3)) for call in shown)
    drawn = " ".join(text for call in run.report.figure.call_args_list for text in texts(call.args[0]))
    assert not re.search("m0|m1|stage|Verleyen", " ".join([run.verdict, methods, cells, drawn]))
    assert run.values["selection_frequency"].keys() == {"m0", "m1"}
    assert "The reference levels are 'stage=I'" in run.said  # How the file was read is told in its words.
    saved = {call.args[1]: call.args[0] for call in run.report.model.call_args_list}
    assert list(saved) == ["clinical-model", "combined-model"]
    assert saved["combined-model"].clinical == ("age", "stage") and "m0" in saved["combined-model"].molecular
    numbers = re.compile(r"−?\d+(?:\.\d+)?")
    assert set(numbers.findall(run.verdict)) - {"95", "0.05", "1"} <= set(numbers.findall(cells))
    assert len(re.findall(r"\bp [=<]", run.verdict)) == 1


@pytest.mark.parametrize(
    "given",
    [{}, {"paper_tests": True}, {"scheme": "rows"}, {"n_shuffles_cv": 0}, {"unpenalised": ["age"]}],
)
def test_a_parameter_of_the_papers_comparison_turns_it_on(given):
    defaults = {
        name: each.default for name, each in parameters_of(read_notebook(ROOT, "added-value")).items()
    }
    assert wants_paper_tests(defaults | given) == bool(given)


@pytest.mark.parametrize(
    ("n", "given", "cause"),
    [
        (19, {}, "19 patients to analyse.* at least 20"),
        (120, {"unpenalised": ["stgae"]}, "unpenalised called 'stgae'. Did you mean 'stage'"),
        (120, {"labels": {"stgae": "FIGO"}}, "Did you mean 'stage'"),
        (120, {"labels": {"m0": "m1"}}, "a name of its own"),
    ],
)
def test_a_run_that_cannot_end_stops_at_its_start(analyse, make_cohort, monkeypatch, n, given, cause):
    monkeypatch.setattr(mc, "sound_terms", None)
    with pytest.raises(mc.InputError, match=cause):
        analyse(make_cohort(n), **given)


@pytest.mark.parametrize("by_parameter", [True, False])
def test_markers_chosen_on_the_outcome_get_no_yes(analyse, make_cohort, by_parameter):
    cohort = replace(make_cohort(200, signal=1), chosen_on_outcome=not by_parameter)
    run = analyse(cohort, chosen_on_outcome=by_parameter)
    assert "cannot tell" in run.verdict
    assert run.values["finding"] == "not shown"


def test_without_clinical_variables_the_verdict_claims_no_added_value(analyse, make_cohort):
    text = analyse(make_cohort(200, signal=1).select("molecular")).verdict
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


def test_residuals_are_not_drawn_for_the_columns_of_a_spline(make_cohort):
    cohort = replace(make_cohort(), terms={"age": [45, 60, 75]})
    some, none = (
        plots.schoenfeld_residuals(mc.schoenfeld_test(mc.fit_cox(cohort.select(names))))
        for names in (["age", "m0"], ["age"])
    )
    assert [axes.get_title("left").split()[0] for axes in some.axes] == ["m0"]
    assert not none.axes
    assert any("spline" in text for text in texts(none))


def test_the_residuals_time_labels_do_not_collide(make_cohort):
    cohort = make_cohort(400)
    # Most patients leave early, so the few late events take up most of the axis.
    late = cohort.time > np.quantile(cohort.time, 0.97)
    crowded = replace(cohort, time=1000 * cohort.time, event=late | (np.arange(400) % 4 == 0))
    figure = plots.schoenfeld_residuals(mc.schoenfeld_test(mc.fit_cox(crowded)))
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert len(boxes) == 3
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))


def as_yes_no(cohort):
    return replace(cohort, time=np.ones(len(cohort)), event=cohort.time < 15, yes_no=True, outcome="response")


def as_competing(cohort):
    other = cohort.event & (np.arange(len(cohort)) % 2 == 0)
    return replace(cohort, event=cohort.event & ~other, competing=other)


def everything_shown(run):
    """Gather the words of a report: its Markdown, sentences, captions, tables and figures."""
    cells = read_notebook(ROOT, "added-value").cells
    shown = [cell.source for cell in cells if cell.cell_type == "markdown" and is_shown(cell, run.values)]
    shown += [run.verdict, run.said, run.report.methods.call_args.args[0]]
    for call in run.report.table.call_args_list:
        shown += [call.kwargs["caption"], as_html(tabulate(call.args[0]))]
    for call in run.report.figure.call_args_list:
        shown += [call.kwargs["caption"], call.kwargs["alt"], *texts(call.args[0])]
    return " ".join(" ".join(shown).split())


@pytest.mark.parametrize("kind", AWKWARD)
def test_a_yes_or_no_report_never_speaks_of_time(analyse, make_cohort, kind):
    run = analyse(as_yes_no(AWKWARD[kind](make_cohort)))
    shown = everything_shown(run)
    words = r"hazard|surviv|censor|follow-up|kaplan|\bcox\b|schoenfeld|martingale|c-index|\bnan\b"
    assert not re.findall(words, shown, re.IGNORECASE)
    assert "odds ratio" in run.verdict and "held-out AUC" in run.verdict and "logistic regression" in shown
    assert run.values["horizon"] is None
    assert run.values["observed_risk"] == pytest.approx(
        run.patients.event[run.patients.has_clinical_record].mean()
    )
    groups = run.patients.event.sum(), len(run.patients)
    counts = re.findall(
        r"\((\d+) of (\d+)\)", " ".join(t.get_text() for t in run.by_group.axes[0].get_yticklabels())
    )
    assert kind == "strata and gaps" or tuple(np.array(counts, int).sum(axis=0)) == groups


@pytest.mark.parametrize("kind", AWKWARD)
def test_a_competing_risks_report_gives_the_chance_of_having_the_event_first(analyse, make_cohort, kind):
    run = analyse(as_competing(AWKWARD[kind](make_cohort)), horizon=25)
    shown, scored = everything_shown(run), run.patients.take(run.patients.has_clinical_record)
    curve = mc.cumulative_incidence(scored.time, scored.event, scored.competing)
    assert run.values["observed_risk"] == pytest.approx(curve["incidence"].loc[:25].iloc[-1])
    assert f"by when {run.values['observed_risk']:.0%} had had the event" in shown
    assert "cause-specific hazard ratio" in run.verdict and "The test is cause-specific" in run.verdict
    assert "Aalen-Johansen curves" in shown and "Kaplan-Meier curves" not in shown
    assert run.final["combined"].kind == "competing"


@pytest.mark.parametrize(
    ("change", "given", "cause"),
    [
        (as_yes_no, {"paper_tests": True}, "Leave paper_tests unset"),
        (as_competing, {"scheme": "rows"}, "Leave paper_tests unset"),
        (as_yes_no, {"horizon": 5}, "leave `horizon` unset"),
    ],
)
def test_settings_that_do_not_suit_the_outcome_are_refused(analyse, make_cohort, change, given, cause):
    with pytest.raises(mc.InputError, match=cause):
        analyse(change(make_cohort()), **given)


def test_a_wide_panel_is_adjusted_for_the_record_once(analyse, make_cohort, monkeypatch):
    cohort = make_cohort(80, 60, signal=1)
    alone = mc.marker_effects(cohort), mc.primary_test(cohort, n_shuffles=39).statistic
    for module in ("markers", "primary"):
        monkeypatch.setattr(f"markercheck.shuffle.{module}.adjust_for_record", None)
    run = analyse(cohort)
    assert run.effects.equals(alone[0]) and run.primary.statistic == alone[1]
