"""A second file of markers: what sequencing leaves in it is mended, and nothing else is touched."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import markercheck as mc

RNG = np.random.default_rng(0)
IDS = [f"{number}-T" for number in range(40)]
PATIENTS = pd.DataFrame({"patient_id": IDS, "days": RNG.exponential(500, 40), "died": [0, 1] * 20})
GENES = pd.Index([f"ENSG{number:011}" for number in range(80)], name="gene")
DEPTHS = RNG.uniform(0.5, 4, 40)
COUNTS = pd.DataFrame(RNG.poisson(RNG.lognormal(5, 1.5, (80, 1)) * DEPTHS), GENES, IDS)
PER_MILLION = (1e6 * COUNTS / COUNTS.sum()).T
ANALYTES = COUNTS.set_axis(pd.Index([f"IL{number}" for number in range(80)], name="analyte"))


def read(markers, patients=PATIENTS, **options):
    return mc.read_cohort(patients, time="days", event="died", molecular_data=markers, **options)


@pytest.mark.parametrize("given", [COUNTS, COUNTS.T.rename_axis("patient_id")])
def test_counts_are_scaled_by_the_total_of_all_genes_not_of_those_chosen(given):
    cohort = read(given, molecular=list(GENES[:2]))
    assert_allclose(cohort.data, PER_MILLION.iloc[:, :2])
    assert "counts per million" in cohort.description and "80 genes" in cohort.description


def test_counters_are_no_markers_and_show_that_the_rest_are_counts():
    cohort = read(ANALYTES.T.assign(__no_feature=900_000, N_unmapped=5).T)
    assert_allclose(cohort.data, PER_MILLION)
    assert "__no_feature" in cohort.description


def test_a_users_term_is_the_only_logarithm():
    cohort = read(COUNTS, molecular=[GENES[0]], terms={GENES[0]: "log"})
    assert_allclose(cohort.design.matrix[:, 0], np.log(PER_MILLION[GENES[0]]))


@pytest.mark.parametrize("given", [ANALYTES, COUNTS[:10], COUNTS % 301, COUNTS + 0.5, COUNTS - 500])
def test_laboratory_values_scores_and_small_panels_stay_as_they_are(given):
    cohort = read(given)
    assert_allclose(cohort.data, given.T)
    assert "per million" not in cohort.description
    assert ("divide them" in cohort.description) == (given is ANALYTES)


def test_versions_go_unless_the_user_spells_them():
    versioned = COUNTS.rename(lambda gene: f"{gene}.7")
    assert read(versioned).molecular == tuple(GENES)
    asked = [f"{GENES[0]}.7", GENES[1], f"{GENES[2]}.*"]
    assert read(versioned, molecular=asked).molecular == (*asked[:2], f"{GENES[2]}.7")
    assert asked[0] in read(versioned, terms={asked[0]: "rank"}).terms


def test_names_that_r_has_changed_are_matched_but_its_numbered_columns_are_not():
    mangled = COUNTS.rename(columns=lambda id: "X" + id.replace("-", "."))
    assert_frame_equal(read(mangled.iloc[:, ::-1]).data, read(COUNTS).data)
    numbered = COUNTS.set_axis([f"X{number}" for number in range(1, 41)], axis=1)
    with pytest.raises(mc.InputError, match="Only 0 of 40"):
        read(numbered, PATIENTS.assign(patient_id=range(1, 41)))


def test_other_columns_among_counts_keep_their_values():
    table = COUNTS.T.rename_axis("patient_id")
    table.insert(1, "purity", np.linspace(0.2, 0.9, 40))
    assert_frame_equal(read(table).data, PER_MILLION.assign(purity=table["purity"]), check_names=False)
