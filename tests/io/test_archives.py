"""GEO, MAGE-TAB and R files."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import markercheck as mc
from markercheck.io.mage_tab import read_hybridisations
from markercheck.io.platforms import read_platform

DATA = Path(os.environ.get("MARKERCHECK_DATA", ""))
REFERENCE = Path(__file__).parents[1] / "reference"
needs_data = pytest.mark.skipif(not os.environ.get("MARKERCHECK_DATA"), reason="needs MARKERCHECK_DATA")

SERIES = """!Series_title\t"Toy"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"age: 61"\t"Stage: III"
!Sample_characteristics_ch1\t"stage: I"\t"time: 10:30"
!Sample_characteristics_ch1\t"time: NA"\t""
!Sample_characteristics_ch2\t"stage: pool"\t"stage: pool"
!series_matrix_table_begin
"ID_REF"\t"GSM2"\t"GSM1"
"1_at"\t1.5\tnull
"2_at"\t2.5\t3.5
!series_matrix_table_end
"""
SDRF = """Source Name\tCharacteristics [stage]\tProtocol REF\tProtocol REF\tLabel\tHybridization Name
T1\tI\ta\tb\tCy5\th1
pool\t\ta\tb\tCy3\th1
pool\t\ta\tb\tCy5\th2
T1\tI\ta\tb\tCy3\th2
T2\tIII\ta\tb\tCy3\th3
pool\t\ta\tb\tCy5\th3
"""
PROCESSED = "Hybridization REF\th3\th1\th2\nReporter REF\tM\tM\tM\np1\t4\t3\t-1\np2\t1\tnull\t2\n"


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="file.txt"):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return write_file


@pytest.mark.parametrize("ending", ["\n", "\r\n", " \n"])
def test_characteristics_that_shift_between_samples_are_read_by_key(write, ending):
    cohort = mc.read_expression(write(SERIES.replace("\n", ending)))
    assert cohort.samples.fillna("").to_dict("index") == {
        "GSM1": {"age": 61, "Stage": "I", "time": "", "stage (ch2)": "pool"},
        "GSM2": {"age": "", "Stage": "III", "time": "10:30", "stage (ch2)": "pool"},
    }
    assert cohort.values.fillna(0).to_dict("list") == {"GSM2": [1.5, 2.5], "GSM1": [0, 3.5]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SERIES.replace('"1_at"\t1.5\tnull\n"2_at"\t2.5\t3.5\n', ""), "no expression table"),
        (SERIES.replace('"GSM1"', '"GSM9"', 1), "other samples than its table"),
        (SERIES[:-30], "ends before its table does"),
        ("Investigation Title\tToy\nSDRF File\tx\n", "Give the SDRF"),
        (SDRF, "give that matrix as the source"),
    ],
)
def test_a_file_without_values_says_so(write, content, message):
    with pytest.raises(mc.InputError, match=message):
        mc.read_expression(write(content))


@pytest.mark.parametrize(
    "platform",
    [
        "ID,Gene Symbol\n2_at,A /// B\n1_at,TP53\n",
        '#ID = probe\n#Title = \nID\tTitle\tGene Symbol\n2_at\t"5 prime\tA /// B\n1_at\t\tTP53\n',
        "^PLATFORM = GPL1\n!platform_table_begin\nID\tGENE\tGENE_SYMBOL\n1_at\t7157\tTP53\n2_at\t1\tA /// B\n"
        "!platform_table_end\n^SAMPLE = GSM1\n1_at\t1\tx\n",
    ],
)
def test_a_platform_names_the_probes(write, platform):
    cohort = mc.read_expression(write(SERIES), platform=write(platform, "gpl.txt"))
    assert cohort.symbols.to_dict() == {"1_at": "TP53", "2_at": "A /// B"}


@pytest.mark.parametrize(
    "platform",
    [
        "ID\tgene_assignment\n1_at\tNM_1 // TP53 // p53 // 17p // 7157 /// ENST1 // TP53 // p53 // 17p"
        " // 7157\n2_at\tNM_2 // A // a gene // 1p // 1 /// NM_3 // B // b gene // 1p // 2\n3_at\t---\n",
        "ID\tGENE\tGENE_NAME\tILMN_Gene\n1_at\t7157\ttumor protein p53\tTP53\n2_at\t1\ta gene\tA///B\n",
        "ID\tGENE\tGENE_NAME\n1_at\t7157\tTP53\n2_at\t1\tA///B\n",
    ],
)
def test_symbols_are_found_among_other_annotation(write, platform):
    cohort = mc.read_expression(write(SERIES), platform=write(platform, "gpl.txt"))
    assert cohort.symbols.to_dict() == {"1_at": "TP53", "2_at": "A///B"}


@pytest.mark.parametrize(("symbol", "message"), [(None, "no column of gene"), ("GENE_NAME", "descriptions")])
def test_descriptions_never_pass_for_symbols(write, symbol, message):
    platform = write("ID,GENE_NAME\n1_at,tumor protein p53\n2_at,estrogen receptor 1\n", "gpl.txt")
    with pytest.raises(mc.InputError, match=message):
        mc.read_expression(write(SERIES), platform=platform, symbol=symbol)


def test_one_colour_arrays_are_never_negated(write):
    sdrf = write("Source Name\tLabel\tHybridization Name\nT1\tCy3\th1\nT2\tCy3\th2\n", "sdrf.txt")
    cohort = mc.read_expression(write("probe,h1,h2\np1,7.5,9\n"), samples=sdrf, ratios="Cy5/Cy3")
    assert cohort.values.to_dict("list") == {"T1": [7.5], "T2": [9]}


def test_a_processed_matrix_takes_an_sdrf_and_a_sheet(write):
    write(SDRF, "sdrf.txt")
    sheet = pd.DataFrame({"tumour": ["T2", "T1"], "platin": ["no", "yes"]})
    cohort = mc.read_expression(write(PROCESSED), samples=sheet, sdrf="sdrf.txt", ratios="Cy5/Cy3")
    assert cohort.values.to_dict("list") == {"T1": [2, -2], "T2": [-4, -1]}
    assert cohort.samples.loc["T1", ["stage", "platin"]].tolist() == ["I", "yes"]


@pytest.mark.parametrize(
    ("member", "described"),
    [
        *((name, True) for name in ("with_surv", "summarized", "ranged$logs", "dge", "elist")),
        *((name, False) for name in ("bare", "matrix", "frame")),
    ],
)
def test_every_usual_r_container_is_read(member, described):
    cohort = mc.read_expression(REFERENCE / "containers.rda", member=member)
    assert cohort.values.to_dict("split") == {
        "index": ["1_at", "2_at"],
        "columns": ["a", "b", "c"],
        "data": [[1, 3, 5], [2, 4, 6]],
    }
    if described:
        assert cohort.genes.tolist() == ["TP53", "ESR1"]
        assert cohort.samples["stage"].dropna().to_dict() == {"a": "I", "c": "III"}


def test_an_r_file_may_hold_the_matrix_and_the_sheet():
    both = REFERENCE / "matrix_and_sheet.rda"
    with pytest.raises(mc.InputError, match="Name the matrix as member"):
        mc.read_expression(both, samples=both)
    assert mc.read_expression(both, samples=both, member="matrix").samples.loc["b", "age"] == 45


def test_a_sheet_adds_to_geos_own_columns(write):
    sheet = pd.DataFrame({"gsm": ["GSM1", "GSM2"], "platin": ["yes", "no"]})
    assert mc.read_expression(write(SERIES), samples=sheet).samples.loc[
        "GSM1", ["age", "platin"]
    ].tolist() == [61, "yes"]


@pytest.mark.parametrize(
    ("ratios", "expected"),
    [("Cy5/Cy3", {"T1": [2, -2], "T2": [-4, -1]}), ("sample/reference", {"T1": [1, 2], "T2": [4, 1]})],
)
def test_processed_dye_swaps_are_averaged_as_told(write, ratios, expected):
    cohort = mc.read_expression(write(PROCESSED), samples=write(SDRF, "sdrf.txt"), ratios=ratios)
    assert cohort.values.to_dict("list") == expected
    assert cohort.samples["stage"].to_dict() == {"T1": "I", "T2": "III"}


@pytest.mark.parametrize(
    "sdrf",
    [
        SDRF,
        SDRF.replace("Source Name", "SOURCENAME").replace("pool", "Pool", 1),
        re.sub("pool.*\n", "", SDRF),
    ],
    ids=["clean", "other case", "reference not listed"],
)
def test_the_sign_of_processed_dye_swaps_is_never_guessed(write, sdrf):
    with pytest.raises(mc.InputError, match="set ratios"):
        mc.read_expression(write(PROCESSED), samples=write(sdrf, "sdrf.txt"))


def test_a_matrix_already_by_sample_is_left_as_it_is(write):
    cohort = mc.read_expression(write("probe,T2,T1\np1,4,3\n"), samples=write(SDRF, "sdrf.txt"))
    assert cohort.values.to_dict("list") == {"T1": [3], "T2": [4]}


def test_one_of_several_quantities_must_be_chosen(write):
    path = write("Scan REF\th1\th1\nReporter REF\tM\tA\np1\t1\t9\n")
    with pytest.raises(mc.InputError, match=r"'M', 'A'\. Name one"):
        mc.read_expression(path)
    assert mc.read_expression(path, quantity="A").values.to_dict("list") == {"h1": [9]}


def test_a_reference_pooled_from_several_sources(write):
    pooled = "".join(
        line + line.replace("pool", "T1") * line.startswith("pool") for line in SDRF.splitlines(True)
    )
    plan = read_hybridisations(write(pooled))
    assert plan.arrays[["sample", "sign"]].to_numpy().tolist() == [["T1", 1], ["T1", -1], ["T2", -1]]


def test_different_tissues_of_one_source_are_not_averaged(write):
    with pytest.raises(mc.InputError, match="differ in 'stage'"):
        read_hybridisations(write(SDRF.replace("T2", "T1")), "pool")


@pytest.mark.parametrize(
    ("name", "member"), [("expression_set.rds", None), ("expression_sets.rda", "both$pilot")]
)
def test_an_expression_set_from_biobase(name, member):
    cohort = mc.read_expression(REFERENCE / name, member=member)
    np.testing.assert_array_equal(cohort.values, [[1.5, 3.5, 5.5], [np.nan, 4.5, 6.5]])
    assert np.nanmin(cohort.values.to_numpy()) == 1.5
    assert cohort.symbols.to_dict() == {"1_at": "TP53", "2_at": "ESR1"}
    assert cohort.samples.fillna("").to_dict("list") == {"stage": ["I", "", "III"], "age": [61, 45, ""]}


def test_an_expression_set_may_describe_nothing():
    cohort = mc.read_expression(REFERENCE / "expression_sets.rda", member="both$bare")
    assert (list(cohort.values.index), list(cohort.samples.index)) == (["1_at", "2_at"], ["a", "b", "c"])


def test_bad_r_files_are_refused(write):
    with pytest.raises(mc.InputError, match="Name one of them as member"):
        mc.read_expression(REFERENCE / "expression_sets.rda")
    with pytest.raises(mc.InputError, match=r"x\.rda was not written by R"):
        mc.read_expression(write("gene,a\nA,1\n", "x.rda"))


@needs_data
def test_a_real_series_matrix():
    cohort = mc.read_expression(DATA / "formats" / "GSE17308_series_matrix.txt.gz")
    assert len(cohort.values) == 23_232
    assert cohort.values.loc["3x SSC 002", "GSM433049"] == 2.00252251
    assert cohort.samples.loc["GSM433043", ["title", "tumor type"]].tolist() == ["Benign 44112", "Benign"]


@needs_data
def test_real_mage_tab_files():
    folder = DATA / "formats"
    cohort = mc.read_expression(folder / "E-MTAB-32-processed-data-1641029599.txt")
    assert cohort.values.loc["P101020 Stau1 ProximalPromoter"].tolist() == [
        -0.091,
        0.012,
        0.04,
        -0.019,
        -0.304,
    ]
    plan = read_hybridisations(folder / "E-MTAB-20.sdrf.txt")
    assert (plan.reference, len(plan.arrays), len(plan.samples)) == ("DT104(ref)", 39, 13)
    # The submitters named their files F for forward and R for reversed; their SDRF departs from that once.
    named = plan.arrays["file"].str.split("_").str[1].map({"F": 1, "R": -1})
    assert plan.arrays["Hybridization Name"][plan.arrays["sign"] != named].tolist() == ["array39"]
    design = read_platform(folder / "A-MEXP-2196_part.adf.txt")
    assert design.loc[3, ["Reporter Name", "Column"]].tolist() == ["CUST_3531_PI422575199", "4"]
