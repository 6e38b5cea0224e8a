"""The scenarios that the simulation chapters set out, tested by running their step cells alone."""

from functools import partial

import nbformat
import numpy as np
import pandas as pd
import pytest

import markercheck as mc
from markercheck import plots
from markercheck.datasets.files import read_survset
from markercheck.resources import ROOT


def run_steps(notebook, until, **parameters):
    """Run a notebook's steps, with no report, until one of them defines `until`."""
    cells = nbformat.read(ROOT / "notebooks" / f"{notebook}.ipynb", 4).cells
    names = {"mc": mc, "plots": plots, "np": np, "pd": pd, "partial": partial}
    for cell in cells:
        if {"parameters", "step"} & set(cell.metadata.get("tags", ())) and until not in names:
            exec(cell.source, names)
            names |= parameters
    return names


def test_selecting_once_is_caught_and_every_other_cell_exists():
    sizes = {"n_patients": 60, "n_markers": 6, "n_cohorts": 12, "n_shuffles": 19}
    found = run_steps("calibration", "quantiles", **sizes, n_jobs=1)
    rates = found["rates"]
    assert rates["finding"]["All together", "Selection once, columns"] == "too many"
    assert rates["finding"]["All together", "Primary test"] == "keeps its level"
    absent = rates[rates["cohorts"] == 0].reset_index()
    assert set(absent["scenario"]) == {"More markers than patients"}
    assert not absent["test"].str.contains("once|repeated|Primary").any()

    drawn = found["false_alarms"].axes[1].lines[1].get_xdata()
    np.testing.assert_array_equal(drawn, rates["rate"].xs("Selection once, columns", level="test"))
    pvalues = found["simulation"].pvalues.loc["Independent", "No selection, rows"]
    shares, levels = found["quantiles"].axes[0].lines[0].get_data()
    np.testing.assert_allclose(shares, [(pvalues <= level).mean() for level in levels])


def test_every_shape_of_signal_has_the_stated_strength():
    found = run_steps("power", "scenarios", n_patients=20_000, n_markers=5, hazard_ratio=1.5, correlation=0.5)
    for name, design in found["scenarios"].items():
        cohort = mc.simulate_cohort(**design)
        markers = cohort.data[list(cohort.molecular)]
        combined = markers @ mc.fit_cox(cohort).coefficients[markers.columns]
        assert combined.std() == pytest.approx(0 if name == "No signal" else np.log(1.5), abs=0.035)


def test_a_sample_with_an_echo_keeps_real_patients_whole():
    found, record = run_steps("real-records", "scenarios"), mc.real_records("echoes")["Melanoma"]
    for echo in found["echoes"]:
        sample = found["scenarios"][f"Melanoma: {echo}"](rng=np.random.default_rng(0))
        rows = record.cohort.data.index.get_indexer(sample.data.index)
        assert len(set(rows)) == record.patients
        assert (sample.time == record.cohort.time[rows]).all()
        assert (sample.data["thickness"] == record.cohort.data["thickness"].iloc[rows]).all()
        assert sample.molecular
        assert 0 < mc.primary_test(sample, n_shuffles=19).pvalue <= 1


def test_the_other_records_have_their_tables_outcomes():
    records, table = mc.real_records("other echoes"), read_survset("flchain")
    cancer = records["Competing: cancer death"].cohort
    assert cancer.n_events == (table["fac_chapter"] == "Neoplasms").sum()
    assert (cancer.observed.ended == table["event"]).all()
    ulcers = records["Yes/no: ulcerated melanoma"].cohort
    assert ulcers.yes_no and (ulcers.event == (read_survset("Melanoma")["fac_ulcer"] == 1)).all()
