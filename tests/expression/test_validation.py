from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import markercheck as mc
from markercheck.expression.recipe import GAMMAS


def slow_scores(train, positive, test, n_genes=20, gamma=1.0, own_scale=False):
    """The method in SciPy, pandas and scikit-learn, on genes x samples frames."""
    h = stats.kruskal(train.loc[:, positive], train.loc[:, ~positive], axis=1, nan_policy="omit").statistic
    genes = train.index[np.argsort(-h.round(9), kind="stable")[:n_genes]]
    train, test = train.loc[genes].T, test.loc[genes].T
    scale = test if own_scale else train
    model = Ridge(1 / gamma).fit(((train - train.mean()) / train.std()).fillna(0), np.where(positive, 1, -1))
    return model.predict(((test - scale.mean()) / scale.std()).fillna(0))


def resistant(cohort):
    return (cohort.samples["response"] == "R").to_numpy()


def relabelled(cohort, labels):
    return replace(cohort, samples=cohort.samples.assign(response=labels))


@pytest.mark.parametrize("scaling", [None, "pilot", "cohort"])
def test_scores_equal_the_slow_route(pilot, independent, task, scaling):
    check = mc.validate_classifier(pilot, independent, **task, gamma=0.3, scaling=scaling)
    expected = slow_scores(pilot.values, resistant(pilot), independent.values, 20, 0.3, scaling == "cohort")
    assert_allclose(check.scores, expected)
    assert check.scores.index.equals(independent.samples.index)
    assert check.accuracy == ((expected > 0) == resistant(independent)).mean()
    assert check.auc == pytest.approx(roc_auc_score(resistant(independent), expected))


def test_leave_one_out_equals_the_slow_route(make_expression, task):
    pilot = make_expression("pilot", 12, 40, missing=0.01)
    check = mc.validate_classifier(pilot, make_expression("new", 9, 40), **task)
    expected = [
        slow_scores(pilot.values.drop(columns=name), np.delete(resistant(pilot), i), pilot.values[[name]])[0]
        for i, name in enumerate(pilot.values)
    ]
    assert_allclose(check.leave_one_out.scores, expected)


@pytest.mark.parametrize(
    "settings", [{"n_genes": 5}, {"kernel": "rbf"}, {"classifier": LogisticRegression()}]
)
def test_leave_one_out_equals_scikit_learn_on_the_pipeline(pilot, independent, task, settings):
    check = mc.validate_classifier(pilot, independent, **task | settings)
    expected = cross_val_predict(
        check.model, pilot.values.T, resistant(pilot), cv=LeaveOneOut(), method="decision_function"
    )
    assert_allclose(check.leave_one_out.scores, expected, atol=1e-6)


def test_a_classifier_with_only_probabilities_can_take_the_last_place(pilot, independent, task):
    check = mc.validate_classifier(pilot, independent, **task, classifier=KNeighborsClassifier(3))
    pipeline = mc.make_classifier(20, KNeighborsClassifier(3)).fit(pilot.values.T, resistant(pilot))
    assert_array_equal(check.scores > 0, pipeline.predict(independent.values.T))


def test_on_noise_only_selection_outside_the_folds_looks_good(make_expression, task):
    check = mc.validate_classifier(*(make_expression(name, 30, 3000, signal=0) for name in "ab"), **task)
    assert check.selected_once.auc > 0.95
    assert check.leave_one_out.auc_interval[0] < 0.5


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_weak_model_of_noise_has_a_leave_one_out_auc_near_a_half(make_expression, task, kernel):
    settings, new = task | {"gamma": 1e-5, "kernel": kernel}, make_expression("b")
    pilots = (make_expression("a", signal=0, seed=seed) for seed in range(20))
    aucs = [mc.validate_classifier(pilot, new, **settings).leave_one_out.auc for pilot in pilots]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.1)


def test_tuning_picks_the_least_leave_one_out_error(pilot, independent, task):
    fixed = [mc.validate_classifier(pilot, independent, **task, gamma=gamma) for gamma in GAMMAS]
    errors = np.array([(c.leave_one_out.scores - np.where(resistant(pilot), 1, -1)) ** 2 for c in fixed])
    tuned = mc.validate_classifier(pilot, independent, **task, gamma="tune")
    assert_allclose(tuned.scores, fixed[errors.mean(axis=1).argmin()].scores)
    assert_allclose(tuned.gamma_profile["pilot_error"], errors.mean(axis=1))
    assert_allclose(tuned.gamma_profile["independent_auc"], [check.auc for check in fixed])
    best_without = [np.delete(errors, i, axis=1).sum(axis=1).argmin() for i in range(len(pilot))]
    assert_allclose(
        tuned.leave_one_out.scores,
        [fixed[k].leave_one_out.scores.iloc[i] for i, k in enumerate(best_without)],
    )


@pytest.mark.parametrize("scaling", ["pilot", "cohort"])
def test_independent_labels_never_reach_the_model(pilot, independent, task, scaling):
    settings = task | {"gamma": "tune", "scaling": scaling}
    scores = mc.validate_classifier(pilot, independent, **settings).scores
    for labels in (np.roll(independent.samples["response"], 1), "S"):
        assert scores.equals(
            mc.validate_classifier(pilot, relabelled(independent, labels), **settings).scores
        )


@pytest.mark.parametrize("gamma", [0.01, "tune"])
def test_the_threshold_equals_the_slow_route_whatever_the_independent_labels(make_expression, task, gamma):
    pilot, new = make_expression("pilot", 27, 40), relabelled(make_expression("new", 9, 40), "S")
    truth, labels = resistant(pilot), np.where(resistant(pilot), 1, -1)
    check = mc.validate_classifier(pilot, new, **task, gamma=gamma)
    held_out = np.zeros(27)
    for i, name in enumerate(pilot.values):
        others = pilot.values.drop(columns=name), np.delete(truth, i)
        score = slow_scores(*others, pilot.values[[name]], gamma=check.recipe.gamma)[0]
        held_out[i] = score - np.delete(labels, i).mean() + labels.mean()
    assert check.threshold == pytest.approx((held_out[truth].mean() + held_out[~truth].mean()) / 2)
    assert check.at_threshold.specificity == (check.scores <= check.threshold).mean()
    # Nine positives cut new ones into tenths: the second lowest has 80% above it.
    for target, place in {0.8: 1, 0.75: 1, 0.7: 2, 1: 0}.items():
        aimed = mc.validate_classifier(pilot, new, **task, gamma=gamma, target_sensitivity=target)
        assert aimed.threshold == pytest.approx(np.sort(held_out[truth])[place])


def test_a_useful_classifier_of_a_rare_class_passes_and_its_threshold_finds_cases(make_expression, task):
    def rare(name):
        cohort = make_expression(name, 1800, 20, signal=0.4)
        return cohort.take(~resistant(cohort) | (np.arange(1800) < 400))

    old, new = rare("a").take(range(0, 1334, 2)), rare("b")
    check = mc.validate_classifier(old, new, **task)
    assert check.finding == "yes"
    assert check.p_majority > 0.05 and check.sensitivity < 0.2
    assert min(check.at_threshold.sensitivity, check.at_threshold.specificity) > 0.6
    aimed = mc.validate_classifier(old, new, **task, target_sensitivity=0.9)
    assert aimed.at_threshold.sensitivity == pytest.approx(0.9, abs=0.08)


def test_with_pilot_scaling_no_independent_value_reaches_the_model(pilot, independent, task):
    settings = task | {"gamma": "tune", "scaling": "pilot"}
    changed = independent.values.copy()
    changed.iloc[:, 1:] *= 50
    changed.iloc[:60, 1:] = np.nan
    assert changed.iloc[:, 0].isna().any()
    before, after = (
        mc.validate_classifier(pilot, cohort, **settings)
        for cohort in (independent, replace(independent, values=changed))
    )
    assert_array_equal(before.model["classify"].coef_, after.model["classify"].coef_)
    assert before.scores.iloc[0] == pytest.approx(after.scores.iloc[0], rel=1e-12)


@pytest.mark.parametrize("change", [lambda x: x - 7, lambda x: 2**x, lambda x: x * 0.2 + 5.6])
def test_different_scales_stop_the_run_until_scaling_is_set(pilot, independent, task, change):
    moved = replace(independent, values=change(independent.values))
    with pytest.raises(mc.InputError, match=r"different scales.*'cohort'.*'pilot'"):
        mc.validate_classifier(pilot, moved, **task)
    assert mc.validate_classifier(pilot, moved, **task, scaling="pilot").pair.scale_check.mismatched
    expected = slow_scores(pilot.values, resistant(pilot), moved.values, own_scale=True)
    assert_allclose(mc.validate_classifier(pilot, moved, **task, scaling="cohort").scores, expected)


@pytest.mark.parametrize("sizes", [(6, 1), (6, 3), (6, 60), (90, 2), (90, 90)])
def test_cohorts_of_any_size_on_one_scale_pass(make_expression, task, sizes):
    cohorts = make_expression("a", sizes[0], signal=3), make_expression("b", sizes[1], signal=3)
    assert not mc.validate_classifier(*cohorts, **task).pair.scale_check.mismatched


@pytest.mark.parametrize("scaling", ["pilot", "cohort"])
def test_missing_values_are_counted_under_either_scaling(pilot, independent, task, scaling):
    check = mc.validate_classifier(pilot, independent, **task, scaling=scaling)
    assert check.pair.missing[1] == independent.values.isna().mean(axis=None) > 0


def test_shared_sample_ids_are_refused(pilot, task):
    with pytest.raises(mc.InputError, match="2 sample ids are in both"):
        mc.validate_classifier(pilot.take(range(14)), pilot.take(range(12, 24)), **task)


def test_cohorts_that_both_count_from_one_differ_unless_their_values_match(make_expression, task):
    def numbered(cohort):
        ids = [f"S{number + 1}" for number in range(len(cohort))]
        samples = cohort.samples.set_axis(ids).assign(patient=range(1, len(ids) + 1))
        return replace(cohort, values=cohort.values.set_axis(ids, axis=1), samples=samples)

    old, new = make_expression("pilot"), make_expression("new")
    expected = mc.validate_classifier(old, new, **task).scores
    old, new = numbered(old), numbered(new)
    assert_allclose(mc.validate_classifier(old, new, **task).scores, expected)
    one_copy, noisy_copies = new.values.assign(S5=old.values["S5"]), (old.values + 2 * new.values) / 3
    for values, message in (
        (one_copy, "^1 sample ids"),
        (noisy_copies, "sample ids"),
        (new.values[:9], "^24 sample"),
    ):
        with pytest.raises(mc.InputError, match=message):
            mc.validate_classifier(old, replace(new, values=values), **task)


def test_order_and_case_of_genes_and_order_of_samples_change_nothing(pilot, independent, task):
    expected = mc.validate_classifier(pilot, independent, **task).scores
    pilot = replace(pilot, values=pilot.values[::-1]).take(range(23, -1, -1))
    independent = replace(
        independent, values=independent.values.sample(frac=1, random_state=0).rename(str.lower)
    )
    assert_allclose(mc.validate_classifier(pilot, independent, **task).scores, expected)


def test_platforms_that_number_their_probes_alike_are_matched_by_gene(pilot, independent, task):
    def numbered(cohort, values):
        probes = pd.RangeIndex(len(values)).astype(str)
        return replace(cohort, values=values.set_axis(probes), symbols=pd.Series(values.index, probes))

    twice = pd.concat([independent.values + 1, independent.values - 1])[::-1]
    check = mc.validate_classifier(numbered(pilot, pilot.values), numbered(independent, twice), **task)
    assert_allclose(check.scores, mc.validate_classifier(pilot, independent, **task).scores)


def test_unlabelled_samples_and_other_classes_are_counted_and_left_out(pilot, independent, task):
    labels = [None, None, "partial", *independent.samples["response"].str.lower()[3:]]
    with pytest.raises(mc.InputError, match=r"3 classes.*'partial'.*negative"):
        mc.validate_classifier(pilot, relabelled(independent, labels), **task)
    check = mc.validate_classifier(pilot, relabelled(independent, labels), **task, negative="S")
    assert check.accounting["Independent"].tolist() == [45, 2, 1, 14, 28]
    assert_allclose(check.scores, mc.validate_classifier(pilot, independent, **task).scores[3:])


def test_two_classes_can_be_picked_from_many(pilot, independent, task):
    labels = [*"abcdefghij", *independent.samples["response"][10:]]
    check = mc.validate_classifier(pilot, relabelled(independent, labels), **task, negative="S")
    assert check.scores.index.equals(independent.samples.index[10:])


def test_numeric_classes_match_however_they_are_typed(pilot, independent, task):
    cohorts = (
        relabelled(pilot, resistant(pilot).astype(int)),
        relabelled(independent, resistant(independent) * 1.0),
    )
    check = mc.validate_classifier(*cohorts, **task | {"positive": "1"})
    assert check.counts == mc.validate_classifier(pilot, independent, **task).counts


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"label": "respons"}, "Did you mean 'response'"),
        ({"positive": "X"}, "Choose from 'R', 'S'"),
        ({"negative": "r"}, "Two different classes"),
        ({"scaling": "cohorts"}, "Did you mean 'cohort'"),
        ({"n_genes": 0}, "n_genes"),
        ({"gamma": -1}, "gamma"),
        ({"target_sensitivity": 90}, "such as 0.9"),
        ({"gamma": "tune", "classifier": LogisticRegression()}, "built-in"),
    ],
)
def test_bad_settings_are_named(pilot, independent, task, settings, message):
    with pytest.raises(mc.InputError, match=message):
        mc.validate_classifier(pilot, independent, **task | settings)


def test_unusable_cohorts_are_named(pilot, independent, task):
    with pytest.raises(mc.InputError, match="one 'R' sample"):
        mc.validate_classifier(pilot.take(range(3)), independent, **task)
    with pytest.raises(mc.InputError, match="share no gene"):
        mc.validate_classifier(
            pilot, replace(independent, values=independent.values.rename("X{}".format)), **task
        )


def with_patients(cohort, patients):
    return replace(cohort, samples=cohort.samples.assign(patient_id=[f"P{number}" for number in patients]))


def test_a_patient_with_samples_in_both_cohorts_is_refused(pilot, independent, task):
    old = with_patients(pilot, range(len(pilot)))
    with pytest.raises(mc.InputError, match="2 patients named in the sample sheets are in both"):
        mc.validate_classifier(
            old, with_patients(independent, np.arange(len(independent)) + len(pilot) - 2), **task
        )


def test_a_patient_in_both_cohorts_is_found_by_barcode(pilot, independent, task):
    def barcoded(cohort, first, vial):
        ids = [f"TCGA-AA-{first + at:04}-01{vial}" for at in range(len(cohort))]
        return replace(
            cohort, values=cohort.values.set_axis(ids, axis=1), samples=cohort.samples.set_axis(ids)
        )

    with pytest.raises(mc.InputError, match=r"1 patients .* in both"):
        mc.validate_classifier(barcoded(pilot, 0, "A"), barcoded(independent, 23, "B"), **task)


def test_a_patient_counts_once_in_a_class(pilot, independent, task):
    twice = with_patients(independent, [*range(40), 1, 2, 0, 4, 3])  # The last is of the other class.
    check = mc.validate_classifier(pilot, twice, **task)
    assert set(independent.samples.index) - set(check.scores.index) == {"new40", "new41", "new42", "new43"}
    assert check.accounting.loc["Left out: a further sample of a patient"].tolist() == [0, 4]
    assert check.pair.n_repeated == 1


def test_file_names_in_place_of_cohorts_are_explained(task):
    with pytest.raises(mc.InputError, match="read_expression"):
        mc.validate_classifier("pilot.tsv", "new.tsv", **task)
