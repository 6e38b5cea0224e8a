from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestCentroid

import markercheck as mc

AXES = ["PC1", "PC2", "PC3"]


@pytest.fixture
def cohorts(make_expression):
    made = make_expression("pilot"), make_expression("new", 30)
    return [replace(c, samples=c.samples.assign(group=np.resize(list("abc"), len(c)))) for c in made]


def test_three_classes_equal_scipy_and_scikit_learn(cohorts):
    old, new = cohorts
    groups = old.samples["group"]
    h = stats.kruskal(*(old.values.loc[:, groups == name] for name in "abc"), axis=1).statistic
    genes = np.argsort(-h.round(9), kind="stable")[:30]
    pca = PCA(3).fit(old.values.iloc[genes].T)
    train, test = (pca.transform(cohort.values.iloc[genes].T) for cohort in cohorts)
    nearest = NearestCentroid().fit(train, groups).predict(test)

    result = mc.project_cohorts(old, new, label="group", n_genes=30)
    assert_allclose(result.pilot[AXES], train)
    assert_allclose(result.independent[AXES], test)
    assert_allclose(result.explained, pca.explained_variance_ratio_)
    assert result.nearest_own == ((nearest == new.samples["group"]).sum(), 30)
    assert_allclose(result.separation, stats.kruskal(*(test[k::3] for k in range(3))).pvalue)


def test_groups_that_the_pilot_lacks_are_placed_but_not_counted(cohorts):
    result = mc.project_cohorts(*cohorts, label="group", independent_label="response")
    assert result.table.sum(axis=1).to_dict() == {"R": 10, "S": 20}
    assert result.nearest_own == (0, 0)


def test_two_genes_give_an_empty_third_component(cohorts):
    result = mc.project_cohorts(*cohorts, label="group", n_genes=2)
    assert result.explained[:2].sum() == pytest.approx(1)
    assert not result.independent["PC3"].any()
    assert result.separation["PC3"] == 1


def test_one_independent_class_shows_no_separation(cohorts):
    old, new = cohorts
    assert mc.project_cohorts(old, new.where(group="a"), label="group").separation.tolist() == [1, 1, 1]
