"""Raw scans to expression values, against limma (reference/two_colour.R)."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import markercheck as mc
from markercheck import plots
from markercheck.datasets.scans import load_swirl, simulate_scans
from markercheck.io import scans

REFERENCE = Path(__file__).parents[1] / "reference"
SPOTS = pd.read_csv(REFERENCE / "two_colour_simulated.csv")
TARGETS = "FileName\tCy3\tCy5\n1.gpr\tpool\tT\n2.gpr\tT\tpool\n3.gpr\tpool\tT\n4.gpr\tT\tpool\n"
FROM_LIMMA = 6e-5  # The lowess of statsmodels departs from R's by up to 5.5e-5 on these arrays.
needs_data = pytest.mark.skipif(not os.environ.get("MARKERCHECK_DATA"), reason="needs MARKERCHECK_DATA")


def write_scans(folder, change=lambda array, scan: scan, targets=TARGETS):
    for array, spots in SPOTS.groupby("array"):
        scan = spots.loc[:, "Column":"B532 Median"].assign(Row=1, Flags=0)
        scan.insert(0, "Block", 1)
        preamble = 'ATF\t1.0\n2\t9\n"Type=GenePix Results 3"\n"GalFile=Günther.gal"\n'
        text = preamble + change(array, scan).to_csv(sep="\t", index=False)
        (folder / f"{array}.gpr").write_text(text, encoding="latin-1")
    (folder / "targets.txt").write_text(targets)
    return folder / "targets.txt"


def normalise(targets, **options):
    return mc.normalise_scans(mc.read_scans(targets, reference="pool"), **options)


@pytest.mark.parametrize(("dim_spots", "method"), [("missing", "subtract"), ("half", "half")])
def test_ratios_and_dye_swap_means_match_limma(tmp_path, dim_spots, method):
    result = normalise(write_scans(tmp_path), dim_spots=dim_spots)
    assert_allclose(result.ratios.T.ravel(), SPOTS[method], atol=FROM_LIMMA, rtol=0)
    assert_allclose(result.expression.values["T"], SPOTS[f"{method}_mean"][:200], atol=FROM_LIMMA, rtol=0)
    dim = SPOTS["subtract"].isna().groupby(SPOTS["array"]).sum()
    assert dim.min() > 0
    assert result.arrays["dim"].tolist() == dim.tolist()


@needs_data
def test_swirl_matches_limma():
    expected = pd.read_csv(REFERENCE / "two_colour_swirl.csv", index_col=0)
    ratios = mc.normalise_scans(load_swirl()).ratios
    by_spot = mc.read_expression(
        Path(os.environ["MARKERCHECK_DATA"]) / "SwirlSample.txt", reference="wild type"
    )
    ours = np.column_stack([ratios, by_spot.values["swirl"]])
    assert_allclose(ours[expected.index[:-1].astype(int) - 1], expected[:-1], atol=FROM_LIMMA, rtol=0)
    assert_allclose(np.sqrt((ours**2).mean(axis=0)), expected.loc["rms"], atol=1e-8, rtol=0)


def test_a_doubled_gene_comes_out_at_plus_one():
    values = mc.normalise_scans(simulate_scans()).expression.values["simulated"].to_numpy()
    assert np.nanmedian(values[::20]) == pytest.approx(1, abs=0.05)
    assert np.nanmedian(values[1::20]) == pytest.approx(0, abs=0.05)


def test_an_unrecorded_dye_swap_is_pointed_out():
    right = simulate_scans()
    wrong = replace(right, plan=replace(right.plan, arrays=right.plan.arrays.assign(sign=1)))
    assert "run against" in " ".join(mc.normalise_scans(wrong).expression.notes)
    assert "run against" not in " ".join(mc.normalise_scans(right).expression.notes)


@pytest.mark.parametrize(
    "change",
    [
        lambda array, scan: scan.sample(frac=1, random_state=array),
        lambda array, scan: scan.rename(
            columns=lambda name: name.replace("635", "647").replace("532", "555")
        ),
    ],
    ids=["lines in another order", "other lasers"],
)
def test_scans_saved_another_way_give_the_same_ratios(tmp_path, change):
    assert_allclose(
        normalise(write_scans(tmp_path, change)).ratios.T.ravel(), SPOTS["subtract"], atol=FROM_LIMMA
    )


def test_spots_flagged_bad_are_missing_and_counted(tmp_path):
    result = normalise(write_scans(tmp_path, lambda _, scan: scan.assign(Flags=[-100, -50] + [0] * 198)))
    assert np.isnan(result.ratios[0]).all()
    assert np.isfinite(result.ratios[1]).all()
    assert result.arrays["flagged"].tolist() == [1] * 4


def test_an_adf_names_spots_by_position(tmp_path):
    lines = [f"1\t1\t{column}\t1\tR{column}\tGENE{column}" for column in range(200, 0, -1)]
    header = "Block Column\tBlock Row\tColumn\tRow\tReporter Name\tReporter Database Entry[hugo]"
    (tmp_path / "a.adf.txt").write_text("\n".join(["Array Design Name\tx", "[main]", header, *lines]))
    cohort = mc.read_expression(write_scans(tmp_path), platform=tmp_path / "a.adf.txt", reference="pool")
    assert cohort.symbols["R2"] == "GENE2"
    assert cohort.values.loc["R2", "T"] == pytest.approx(SPOTS["subtract_mean"][1], abs=FROM_LIMMA)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"change": lambda array, scan: scan[: 200 - array]}, "2.gpr has other spots"),
        ({"change": lambda array, scan: scan[:10]}, "distinct spots above background"),
        ({"change": lambda array, scan: scan.drop(columns="B532 Median")}, "In 1.gpr.*B532 Median"),
        ({"change": lambda array, scan: scan.assign(Column=1)}, "position appears twice"),
        ({"targets": TARGETS.replace("4.gpr", "5.gpr")}, "'5.gpr' must lie beside it"),
        ({"targets": TARGETS.replace("4.gpr", "3.gpr")}, "lists a scan twice"),
        ({"targets": TARGETS.replace("4.gpr\tT\tpool", "4.gpr\tU\tV")}, "No sample is on every array"),
    ],
)
def test_bad_scans_are_refused(tmp_path, options, message):
    with pytest.raises(mc.InputError, match=message):
        normalise(write_scans(tmp_path, **options))


def test_the_reference_is_never_guessed(tmp_path):
    with pytest.raises(mc.InputError, match="Name one of them as reference"):
        mc.read_expression(write_scans(tmp_path))


def test_too_many_arrays_are_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(scans, "MAX_ARRAYS", 3)
    with pytest.raises(mc.InputError, match="over the limit"):
        normalise(write_scans(tmp_path))


@needs_data
def test_a_real_genepix_file(tmp_path):
    scan = Path(os.environ["MARKERCHECK_DATA"]) / "formats" / "GSM393974.gpr.txt"
    (tmp_path / "targets.csv").write_text(f"FileName,Cy3,Cy5\n{scan},pool,T\n")
    read = mc.read_scans(tmp_path / "targets.csv", reference="pool")
    last = [channel[-1, 0] for channel in (read.red, read.green, read.red_background, read.green_background)]
    assert last == [131, 96, 50, 37]
    assert read.spots.iloc[-1].tolist() == ["A_24_P280328", "TTTY3"]


def test_the_figures_draw_the_ratios():
    result = mc.normalise_scans(simulate_scans(300))
    drawn = plots.ma_plots(result).axes[-1].collections[0].get_offsets()
    assert_allclose(drawn[:, 1].filled(np.nan), result.ratios[:, 1])
    drawn = plots.dye_swap(result).axes[1].collections[0].get_offsets()
    both = np.isfinite(result.ratios).all(axis=1)
    assert_allclose(drawn[both], result.ratios[both])
