"""The expression cohort, and the catalogue's."""

import os

import numpy as np
import pandas as pd
import pytest

import markercheck as mc

needs_data = pytest.mark.skipif(not os.environ.get("MARKERCHECK_DATA"), reason="needs MARKERCHECK_DATA")


@pytest.fixture
def cohort():
    samples = pd.DataFrame(
        {
            "relapse_days": [100, 365, 366, 100, 365, np.nan],
            "relapse_event": [1, 1, 1, 0, 0, 1],
            "site": ["US", "Norway"] * 3,
        },
        index=list("abcdef"),
    )
    return mc.Expression(pd.DataFrame([np.arange(6.0)], ["TP53"], samples.index), samples)


def test_a_patient_censored_before_the_cut_off_has_no_label(cohort):
    labelled = cohort.with_early_event(30).with_early_event(365)
    assert labelled.samples["early_event"].fillna("").tolist() == ["early", "early", "late", "", "late", ""]
    (note,) = labelled.notes
    assert note == labelled.early_event_note
    assert "1 were censored before then and 1 have no follow-up" in note


def test_an_event_coded_one_and_two_is_refused(cohort):
    cohort.samples["relapse_event"] += 1
    with pytest.raises(mc.InputError, match="1 for an event"):
        cohort.with_early_event()


def test_subsets_keep_values_and_samples_together(cohort):
    assert cohort.where(site="Norway").values.loc["TP53"].to_dict() == {"b": 1, "d": 3, "f": 5}
    assert cohort.take([2, 0]).values.loc["TP53"].to_dict() == {"c": 2, "a": 0}
    assert list(cohort.take(cohort.samples["relapse_event"][::-1] == 0).samples.index) == ["d", "e"]


def test_a_misspelt_subset_suggests_the_nearest(cohort):
    with pytest.raises(mc.InputError, match="Did you mean 'Norway'"):
        cohort.where(site="norwey")


def test_samples_in_another_order_are_refused(cohort):
    with pytest.raises(mc.InputError, match="matrix's order"):
        mc.Expression(cohort.values, cohort.samples[::-1])


# The counts were taken from the source tables, not from the loaders.
@pytest.mark.parametrize(
    ("name", "genes", "column", "counts"),
    [
        ("gse4335", 12_793, "er", {"positive": 82, "negative": 31}),
        ("gse1992", 15_528, "er", {"positive": 72, "negative": 50}),
        ("gse3143", 8_659, "er", {"positive": 110, "negative": 48}),
        (
            "survset-ovarian-genes",
            158,
            "study",
            {"TCGA": 510, "GSE9891": 260, "GSE17260": 84, "GSE30161": 58},
        ),
        pytest.param(
            "gse12470", 16_889, "group", {"advanced": 35, "healthy": 10, "early": 8}, marks=needs_data
        ),
        pytest.param(
            "gse51088", 8_211, "group", {"advanced": 104, "healthy": 15, "early": 11}, marks=needs_data
        ),
        pytest.param("gse30009", 359, "platinum", {"sensitive": 36, "resistant": 13}, marks=needs_data),
        pytest.param("gse8842", 6_536, "recurrence", {"no": 62, "yes": 21}, marks=needs_data),
    ],
)
def test_catalogue_cohorts_have_their_labels(name, genes, column, counts):
    loaded = mc.load_cohort(name)
    assert len(loaded.values) == genes
    assert loaded.samples[column].value_counts().to_dict() == counts
    assert "stands in" in loaded.description
    assert set(loaded.studies) == (set(counts) if column == "study" else {name.upper()})


def test_breast_cohorts_spell_genes_alike_and_code_the_receptor_rightly():
    for name in ("gse4335", "gse1992", "gse3143"):
        loaded = mc.load_cohort(name)
        assert "HLA-A" in loaded.values.index
        # The oestrogen receptor's partner GATA3 is well measured on all three platforms.
        means = loaded.values.loc["GATA3"].groupby(loaded.samples["er"]).mean()
        assert means["positive"] > means["negative"] + 1


@needs_data
def test_consensus_studies_have_their_early_relapses():
    samples = mc.load_cohort("consensus-ovarian").samples
    early = samples["study"][samples["early_event"] == "early"].value_counts().to_dict()
    assert early == {"TCGA": 80, "GSE9891": 49, "GSE49997": 40, "GSE17260": 19, "GSE26193": 9}
