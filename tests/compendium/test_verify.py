import shutil

import pytest

from markercheck.compendium.expected import Finding, Findings, agree
from markercheck.compendium.results import Results


@pytest.fixture(scope="module")
def expected(make_toy):
    toy = make_toy()
    assert toy.command("verify", "--update").exit_code == 0
    return toy.root / "data" / "expected"


@pytest.fixture
def toy(toy, expected):
    shutil.copytree(expected, toy.root / "data" / "expected")
    return toy


def test_an_unchanged_compendium_matches_and_uses_no_cache(toy, tmp_path):
    elsewhere = f"import os; assert os.environ['MARKERCHECK_CACHE'] != {str(tmp_path / 'cache')!r}\n"
    toy.notebook("toy", edit=("table = ", f"{elsewhere}table = "))
    result = toy.command("verify")
    assert result.exit_code == 0, result.output
    # Four values, eight rows, and the numbers of one sentence and of the verdict.
    assert ["doses", "matches", "14", "0"] in [line.split() for line in result.output.splitlines()]


def test_an_unsteady_item_is_named_and_excuses_no_other(toy):
    study = {"notebook": "toy", "title": "Doses", "parameters": {"data": "../data/doses.csv"}}
    toy.studies({"doses": study | {"unsteady": ["value mean"]}})
    toy.notebook("toy", edit=("mean()", "median()"))
    result = toy.command("verify")
    assert "processor: value mean." in result.output and "value mean: expected" not in result.output
    assert result.exit_code == 1 and "DIFFERS" in result.output


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("datum", "value mean: expected 3.0, got 3.00033"),
        ("seed", "value noise: expected"),
        ("formula", "value mean: expected 3.0, got 2.0"),
    ],
)
def test_a_change_is_caught(toy, change, message):
    if change == "datum":
        toy.data.write_text(toy.data.read_text().replace(",6,", ",6.001,"))
    elif change == "seed":
        parameters = {"data": "../data/doses.csv", "seed": 2}
        toy.studies({"doses": {"notebook": "toy", "title": "Doses", "parameters": parameters}})
    else:
        toy.notebook("toy", edit=("mean()", "median()"))
    result = toy.command("verify")
    assert result.exit_code == 1
    assert "DIFFERS" in result.output and message in result.output


@pytest.mark.parametrize(
    ("finding", "quick", "message"),
    [
        ({"results": None, "left_out": "No file."}, False, "Nothing was checked"),
        ({"lacking": ["cohort.rda"]}, False, "It ran without cohort.rda"),
        ({}, False, "value mean: expected 3.0, got nothing"),
        ({}, True, "it has no expected values"),
    ],
)
def test_what_was_not_checked_never_passes(toy, tmp_path, finding, quick, message):
    fields = {"results": Results(notebook="toy"), "left_out": "", "lacking": []} | finding
    findings = Findings(quick=quick, studies={"doses": Finding(**fields)})
    (tmp_path / "findings.json").write_text(findings.model_dump_json())
    result = toy.command("verify", "--built", tmp_path)
    assert result.exit_code == 1 and message in result.output


@pytest.mark.parametrize(
    ("ours", "expected", "same"),
    [
        (1.000009, 1.0, True),
        (1.00002, 1.0, False),
        (5e-8, 0, True),
        (1_000_001, 1_000_000, False),
        (None, 0.0, False),
        ([1, 2], [1], False),
        ({"a": 1}, {"b": 1}, False),
        ("−0.586 to 1", "−0.585 to 1", True),
        ("0.587", "0.585", False),
        ("0.585", "−0.585", False),
        ("47 patients", "46 patients", False),
        ("replicated", "not replicated", False),
    ],
)
def test_tolerances(ours, expected, same):
    assert agree(ours, expected) is same
