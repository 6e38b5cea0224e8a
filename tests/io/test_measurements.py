"""Scales, counters, Ensembl versions and the names that R gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import markercheck as mc
from markercheck.io.measurements import restore_names

GENES = pd.Index([f"ENSG{number:011}" for number in range(200)], name="gene")
SHEET = pd.DataFrame({"sample": [f"{number}-T" for number in range(24)], "response": ["R", "S"] * 12})
RNG = np.random.default_rng(0)
LOGS = pd.DataFrame(RNG.normal(6, 2.5, (200, 1)) + RNG.normal(size=(200, 24)), GENES, SHEET["sample"])
COUNTS = (2**LOGS * RNG.uniform(0.5, 4, 24)).round().astype(int)
CENTRED = LOGS - LOGS.median()
SMALL = 2 ** (LOGS / 2 + RNG.normal(0, 0.7, LOGS.shape) - 2)
PROBES = LOGS.reset_index(drop=True).rename("cg{}".format)
BETAS = 1 / (1 + 2 ** (7 - PROBES))
CYCLES = 32 - PROBES + RNG.exponential(2, 24)


@pytest.mark.parametrize(
    ("given", "units", "expected"),
    [
        (COUNTS, "counts", np.log2(COUNTS / COUNTS.sum() * 1e6 + 1)),
        (2**LOGS, "linear", np.log2(2**LOGS + 1)),
        (2**LOGS - 20, "linear", np.log2(np.maximum(2**LOGS - 19, 1))),
        (2**CENTRED, "ratios", CENTRED),
        (SMALL, "linear", np.log2(SMALL + 1)),
        (SMALL / 20, "ratios", np.log2(SMALL / 20)),
        *((kept, "log", kept) for kept in (LOGS, CENTRED, LOGS + 25, LOGS.round(), np.log2(COUNTS + 1))),
        *((kept, "log", kept) for kept in (BETAS, BETAS**4, CYCLES, SMALL.round(), np.log2(SMALL + 1))),
    ],
)
def test_the_scale_is_recognised_and_named(given, units, expected):
    cohort = mc.read_expression(given, samples=SHEET)
    assert cohort.units == units
    assert_allclose(cohort.values, expected, atol=1e-12)
    assert any("log2" in note for note in cohort.notes) == (units != "log")


def test_a_stray_row_or_column_does_not_decide_the_scale():
    stray = LOGS.assign(position=1e8)
    stray.loc["days"] = 2000.0
    assert mc.read_expression(stray, samples=SHEET).units == "log"


@pytest.mark.parametrize(
    "given",
    [
        *(PROBES.rank() / 2.01, PROBES.rank(), CENTRED * 100),
        *((BETAS * 1000).round(), CYCLES.mask(CYCLES > 31, 999), 4**CENTRED - 1.2),
    ],
)
def test_a_scale_in_doubt_is_asked_for(given):
    with pytest.raises(mc.InputError, match="Set units to"):
        mc.read_expression(given)
    assert_allclose(mc.read_expression(given, units="log").values, given)


def test_units_that_cannot_be_right_are_refused():
    with pytest.raises(mc.InputError, match="negative values"):
        mc.read_expression(CENTRED, units="counts")
    with pytest.raises(mc.InputError, match="Did you mean 'counts'"):
        mc.read_expression(COUNTS, units="count")


def test_cohorts_in_different_units_meet_or_say_why_not(make_expression, task):
    old, new = make_expression("pilot"), make_expression("new")
    old, new = (replace(each, values=each.values + 10) for each in (old, new))
    sheet = new.samples.reset_index()
    unlogged = mc.read_expression(2**new.values, samples=sheet)
    expected = mc.validate_classifier(old, new, **task).scores
    assert_allclose(mc.validate_classifier(old, unlogged, **task).scores, expected, atol=0.01)
    with pytest.raises(mc.InputError, match=r"different scales.*units 'log' and 'counts'"):
        mc.validate_classifier(old, mc.read_expression((2**new.values).round(), samples=sheet), **task)


@pytest.mark.parametrize("counter", ["__no_feature", "__alignment_not_unique", "N_unmapped", "no_feature"])
def test_counters_are_neither_genes_nor_part_of_the_total(counter):
    cohort = mc.read_expression(COUNTS.T.assign(**{counter: 900_000}).T)
    assert_frame_equal(cohort.values, mc.read_expression(COUNTS).values)
    assert counter in cohort.notes[0]


def test_a_version_is_no_part_of_a_gene():
    versioned = LOGS.rename(lambda gene: f"{gene}.{int(gene[-2:]) + 1}")
    versioned.loc[f"{GENES[0]}.1_PAR_Y"], versioned.loc["AC000061.1"] = 0.0, 1.0
    platform = pd.DataFrame({"id": GENES + ".99", "symbol": "TP53"})
    cohort = mc.read_expression(versioned, platform=platform)
    assert list(cohort.values.index) == [*GENES, f"{GENES[0]}_PAR_Y", "AC000061.1"]
    assert cohort.genes.count() == 200
    assert mc.current_symbols([f"{GENES[0]}.7"], hgnc=False).current.tolist() == [GENES[0]]


def test_samples_renamed_by_r_get_their_names_back():
    mangled = LOGS.rename(columns=lambda id: "X" + id.replace("-", "."))
    cohort = mc.read_expression(mangled, samples=SHEET[::-1])
    assert cohort.samples["response"].to_dict() == dict(SHEET.to_numpy())


def test_a_name_comes_back_only_if_one_id_fits():
    labels = pd.Index(["a.1", "b.1", "X7", "c.1", "c-1", "X_d"])
    restored = restore_names(labels, ["a-1", "a 1", "B-1", "7", "c-1", "_d"])
    assert list(restored) == ["a.1", "B-1", "7", "c.1", "c-1", "_d"]


def test_rs_numbered_columns_are_not_joined_to_row_numbers():
    sheet = b",id,grade\n1,a,2\n2,b,1\n"
    with pytest.raises(mc.InputError, match="Only 0 of"):
        mc.read_expression(pd.DataFrame({"gene": ["TP53"], "X1": [0.5], "X2": [1.5]}), samples=sheet)


def test_tcgas_older_files_have_two_headings_and_two_names_for_a_gene():
    text = b"Hybridization REF\ta\tb\ngene_id\tRSEM\tRSEM\n?|100130426\t0.5\t1\nTP53|7157\t9.5\t11\n"
    cohort = mc.read_expression(text)
    assert cohort.genes.dropna().to_dict() == {"TP53|7157": "TP53"}
    assert cohort.values.to_numpy().tolist() == [[0.5, 1], [9.5, 11]]


def test_counts_of_only_some_genes_are_told_why_they_differ():
    task = {"label": "response", "positive": "R", "hgnc": False}
    classifier = mc.fit_classifier(mc.read_expression(COUNTS, samples=SHEET), n_genes=20, **task)
    with pytest.raises(mc.InputError, match="all their genes"):
        classifier.predict(COUNTS.loc[classifier.genes.index])
