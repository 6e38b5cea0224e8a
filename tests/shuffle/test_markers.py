"""One marker at a time, against R and on the markers that users bring."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2
from statsmodels.formula.api import logit

import markercheck as mc
from markercheck import plots
from markercheck.shuffle.markers import marker_groups

REFERENCE = Path(__file__).parents[1] / "reference"
R = json.loads((REFERENCE / "markers.json").read_text())
RATIOS = [model + end for model in ("unadjusted", "adjusted") for end in ("", "_lower", "_upper")]


@pytest.fixture(scope="module")
def cohort():
    table = pd.read_csv(REFERENCE / "cox-tied.csv")
    data = table[["age", "m2"]].assign(band=pd.cut(table["m3"], [-99, -0.5, 0.5, 99], labels=["a", "b", "c"]))
    outcome, centre = (table["time"], table["event"]), np.arange(len(table)) % 2
    return mc.Cohort(data, *outcome, ("age",), ("m2", "band"), centre, terms={"age": "linear"})


def test_hazard_ratios_and_holms_p_match_r(cohort):
    effects = mc.marker_effects(cohort, ties="efron")
    assert list(effects.loc["m2", RATIOS]) == pytest.approx(R["m2"])
    assert effects.loc["band", RATIOS].to_numpy() == pytest.approx(np.array(R["band"]))
    assert list(effects.loc["band", "value"]) == ["b", "c"]
    assert effects["p_holm"].to_dict() == pytest.approx(R["holm"])


def test_the_shape_matches_r(cohort):
    shapes = mc.marker_shapes(cohort, ["m2", "band"], ties="efron")
    assert list(shapes) == ["m2"]
    assert list(shapes["m2"].loc[90, ["hazard_ratio", "lower", "upper"]]) == pytest.approx(R["shape"])
    assert shapes["m2"].loc[50, "hazard_ratio"] == 1


def test_correlations_and_follow_up_match_r(cohort):
    assert list(mc.marker_correlations(cohort, ["m2", "band"]).loc["age"]) == pytest.approx(R["correlations"])
    assert mc.median_follow_up(cohort.time, cohort.event) == pytest.approx(R["follow_up"])
    assert np.isnan(mc.median_follow_up([1, 2, 3], [1, 1, 1]))


def test_a_large_panel_is_screened_and_corrected_for_all_its_markers(make_cohort):
    cohort = make_cohort(200, 300, signal=-1)
    effects = mc.marker_effects(cohort, n_leading=3)
    assert (len(effects), effects.index[0]) == (3, "m0")
    alone = mc.marker_effects(cohort.select(["age", "stage", "m0"])).loc["m0"]
    assert effects.loc["m0", "adjusted"] == pytest.approx(alone["adjusted"])
    assert effects.loc["m0", "p_holm"] / alone["p"] == pytest.approx(300)


def test_rare_repeated_and_hopeless_markers_get_a_row(make_cohort):
    cohort = make_cohort()
    data = cohort.data.assign(
        m0=(np.arange(120) % 12 == 0).astype(float),
        m1=(cohort.data["stage"] == "III").astype(float),
        m2=(~cohort.event & (cohort.time > 20)).astype(float),
        m3=cohort.data["m3"].mask(np.arange(120) < 30),
    )
    effects = mc.marker_effects(replace(cohort, data=data))
    assert list(effects.loc["m0", ["value", "against"]]) == [1, 0]
    assert effects["adjusted"].isna().to_dict() == {"m0": False, "m1": True, "m2": True, "m3": False}
    assert effects.loc["m1", "unadjusted"] > 1


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        (range(1, 10), {"≤ 3": 3, "> 3 to 6": 3, "> 6": 3}),
        ([0] * 20 + [1, 2, 3, 4, np.nan], {"≤ 0": 20, "> 0": 4}),
        ([9] * 20 + [1, 2, 3, 4], {"≤ 4": 4, "> 4": 20}),
        ([0, 1, 1], {0: 1, 1: 2}),
    ],
)
def test_groups_are_thirds_as_nearly_as_ties_allow(values, sizes):
    assert marker_groups(pd.Series(values, dtype=float)).value_counts().to_dict() == sizes


def test_the_numbers_at_risk_stand_under_their_times(cohort):
    above, below = plots.marker_curves(cohort, ["band"]).axes
    groups = [cohort.time[cohort.data["band"] == level] for level in "abc"]
    expected = [(tick, sum(time >= tick)) for time in groups for tick in above.get_xticks()]
    assert [(text.get_position()[0], int(text.get_text())) for text in below.texts] == expected
    assert above.get_xlim() == below.get_xlim()


def test_odds_ratios_match_statsmodels_and_a_separating_measurement_gets_no_p(make_cohort):
    cohort = make_cohort(150, 2, signal=1).select(["stage", "m0", "m1"])
    event = cohort.time < 15
    data = cohort.data.assign(m0=(cohort.data["m0"] > 0) * 1.0, m1=event + np.linspace(0, 0.5, 150))
    effects = mc.marker_effects(replace(cohort, data=data, time=np.ones(150), event=event, yes_no=True))
    full, record = (logit(f"y ~ stage{m}", data.assign(y=event * 1)).fit(disp=0) for m in (" + m0", ""))
    expected = np.exp([full.params["m0"], *full.conf_int().loc["m0"]])
    assert list(effects.loc["m0", RATIOS[3:]]) == pytest.approx(expected, rel=1e-5)
    assert effects.loc["m0", "p_holm"] == pytest.approx(2 * chi2.sf(full.llr - record.llr, 1), rel=1e-5)
    assert effects.index[0] == "m1" and effects.loc["m1", ["adjusted", "p", "p_holm"]].isna().all()


def test_a_measurement_that_all_but_separates_gets_neither_ratio_nor_p():
    x = np.linspace(0, 1, 60)
    had = x > 0.5
    had[[29, 30]] = True, False
    table = pd.DataFrame({"x": x, "noise": np.random.default_rng(0).random(60), "had": had})
    effects = mc.marker_effects(
        mc.read_cohort(table, response="had", molecular=["x", "noise"], trusted=["x"])
    )
    assert effects.loc["x", ["adjusted", "p_holm"]].isna().all() and effects.loc["noise"].notna().all()


@pytest.mark.parametrize("pace", [0.1, 5])
def test_the_legend_keeps_clear_of_curves_that_fall_slowly_or_fast(pace):
    rng = np.random.default_rng(0)
    time, data = rng.exponential(1 / pace, 300), pd.DataFrame({"x": rng.normal(size=300)})
    figure = plots.marker_curves(mc.Cohort(data, np.minimum(time, 2), time < 2, (), "x"), ["x"]).narrow()
    figure.draw_without_rendering()
    axes = figure.axes[0]
    box = axes.get_legend().get_window_extent()
    assert not any(box.count_contains(axes.transData.transform(line.get_xydata())) for line in axes.lines)
