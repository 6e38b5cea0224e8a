"""The catalogue, and its survival cohorts against counts and c-indices found independently."""

import os

import jinja2
import pandas as pd
import pytest
import yaml

import markercheck as mc
from markercheck.datasets import tcga_records
from markercheck.datasets.catalogue import ENTRIES
from markercheck.datasets.files import sources
from markercheck.resources import ROOT

needs_data = pytest.mark.skipif(not os.environ.get("MARKERCHECK_DATA"), reason="needs MARKERCHECK_DATA")


def test_every_cohort_and_file_is_credited_on_the_data_page():
    template = jinja2.Template(
        (ROOT / "book" / "data.md").read_text(encoding="utf-8"), comment_start_string="{## "
    )
    page = template.render(read_data=lambda name: yaml.safe_load((ROOT / "data" / name).read_bytes()))
    assert [name for name in [*ENTRIES, *sources()] if f"`{name}`" not in page] == []
    assert {name for entry in ENTRIES.values() for name in entry.files} <= set(sources())


def test_with_no_files_the_installed_cohorts_load_and_the_others_say_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("MARKERCHECK_DATA", str(tmp_path))
    monkeypatch.setenv("MARKERCHECK_CACHE", str(tmp_path))
    monkeypatch.setenv("MARKERCHECK_OFFLINE", "1")
    assert mc.catalogue().loc[["tcga-kidney", "survset-liver"], "files"].tolist() == [
        "to download",
        "installed",
    ]
    with pytest.raises(mc.MissingDataError, match=r"KIRC\.RPPA"):
        mc.load_cohort("tcga-kidney")
    pooled, liver = mc.load_cohort("survset-ovarian"), mc.load_cohort("survset-liver")
    assert (len(pooled), pooled.n_events, len(pooled.molecular), len(set(pooled.strata))) == (
        912,
        544,
        158,
        4,
    )
    assert "optimistic" in pooled.description
    assert (pooled.chosen_on_outcome, liver.chosen_on_outcome) == (True, False)
    assert (len(liver), liver.exclusions["patients"].sum()) == (101, 126)
    assert len(mc.load_cohort("survset-liver-cxcl17")) == 227


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("tcga-ovary", {}, "Did you mean 'tcga-ovarian'"),
        ("tcga-ovarian", {"outcome": "dfs"}, "no outcome 'dfs'"),
        ("survset-liver", {"outcome": "pfs"}, "no outcome 'pfs'.*choose from 'os'"),
        ("gse4335", {"outcome": "os"}, "no outcome 'os'. Leave outcome out"),
    ],
)
def test_a_wrong_request_is_refused(name, options, cause):
    with pytest.raises(mc.InputError, match=cause):
        mc.load_cohort(name, **options)


@needs_data
@pytest.mark.parametrize(
    ("outcome", "n_events", "expected"),
    [("pfs", 282, [0.5509, 0.5691, 0.5858]), ("os", 237, [0.6040, 0.6235, 0.6714])],
)
def test_tcga_ovarian_matches_an_independent_assembly_of_the_same_files(outcome, n_events, expected):
    cohort = mc.load_cohort("tcga-ovarian-age-stage", outcome=outcome)
    assert (len(cohort), cohort.n_events, cohort.exclusions["patients"].sum()) == (400, n_events, 25)
    found = [mc.fit_cox(cohort.select(block)).concordance for block in ("molecular", "clinical", "all")]
    assert found == pytest.approx(expected, abs=5e-5)


@needs_data
def test_tcga_kidney():
    cohort = mc.load_cohort("tcga-kidney", outcome="pfs")
    assert (len(cohort), cohort.n_events) == (474, 154)


@needs_data
def test_the_regimen_is_used_only_for_patients_who_passed_the_landmark():
    cohort, plain = mc.load_cohort("tcga-ovarian-195"), mc.load_cohort("tcga-ovarian-age-stage")
    assert cohort.data.index.equals(plain.data.index[plain.time > 90])
    assert cohort.clinical == ("age", "age_group", "stage", "residual_disease", "regimen")
    assert len(cohort.molecular) == 195


def test_drugs_begun_late_or_for_a_relapse_are_not_the_regimen(monkeypatch):
    record = {
        "bcr_patient_barcode": ["a", "b", "c", "d"],
        "tumor_residual_disease": ["1-10 mm"] * 4,
        "drugs.drug.drug_name": ["carbplatin", "cisplatin", "carbo", None],
        "drugs.drug.days_to_drug_therapy_start": ["20", "90", "30", None],
        "drugs.drug.regimen_indication": ["adjuvant", "adjuvant", "adjuvant", None],
        "drugs.drug-2.drug_name": ["paciltaxel", "taxol", "taxol", None],
        "drugs.drug-2.days_to_drug_therapy_start": ["20", "91", "80", None],
        "drugs.drug-2.regimen_indication": ["adjuvant", "adjuvant", "progression", None],
    }
    monkeypatch.setattr(
        tcga_records, "read_r", lambda path: {"OV": pd.DataFrame(record).add_prefix("patient.")}
    )
    care = tcga_records.treatment(None)
    assert care["platinum"].tolist() == [True, True, True, False]
    assert care["taxane"].tolist() == [True, False, False, False]


@needs_data
@pytest.mark.parametrize(
    ("name", "kind", "patients", "events"),
    [
        ("rotterdam", "time", 2982, 1275),
        ("gbsg", "time", 686, 285),
        ("geloven-development", "competing", 1000, 135),
        ("geloven-validation", "competing", 1000, 103),
        ("gse30009-platinum", "yes-no", 49, 13),
    ],
)
def test_the_cohorts_of_each_kind_of_outcome(name, kind, patients, events):
    cohort = mc.load_cohort(name)
    assert (cohort.observed.kind, len(cohort), cohort.n_events) == (kind, patients, events)
