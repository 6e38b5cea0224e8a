from pathlib import Path
from typing import Literal

import pytest

from markercheck import InputError
from markercheck.compendium.parameters import check, declared, read_parameter_file, with_values

STORED = Path(__file__).parent / "stored"
CELL = """
data: Path | None = None  # The table.
column: str | None = "#1 – é"  # A name = text.
# Shown in order.
labels: list[str] = [
    "a",
]
sizes: list[int] = [10]  # Sizes.
reference: dict[str, str] = {}  # Levels.
seed: int = 1  # The seed.
penalty: float | None = 2.5  # The penalty.
selection: Literal["lasso"] | None = "lasso"  # How to select.
missing: Literal["none", "drop"] | None = None  # What to do.
include_patients: bool = True  # Rows.
time: str | list[str] | None = None  # One or several.
where: dict[str, list] = {}  # Who.
codes: list | dict[str, list] = []  # Gaps.
"""
KNOWN = declared(CELL)


def test_a_cell_declares_type_default_and_help():
    assert (KNOWN["column"].default, KNOWN["column"].help) == ("#1 – é", "A name = text.")
    assert (KNOWN["labels"].kind, KNOWN["labels"].help) == (list[str], "Shown in order.")


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("include_patients", "false", False),
        ("include_patients", "Yes", True),
        ("labels", "age, stage,", ["age", "stage"]),
        ("labels", "[age, stage]", ["age", "stage"]),
        ("labels", """["a,b", 'p[12]', 007, no, p*]""", ["a,b", "p[12]", "007", "no", "p*"]),
        ("labels", "[ab]*,c[12]", ["[ab]*", "c[12]"]),
        ("labels", "[]", []),
        ("reference", "{stage: I, nodes: [0, 1, 9]}", {"stage": "I", "nodes": "0 1 9"}),
        ("column", "[x]", "[x]"),
        ("labels", 5, ["5"]),
        ("labels", "", []),
        ("sizes", "10,20", [10, 20]),
        ("column", "007", "007"),
        ("column", 1, "1"),
        ("column", "none", "none"),
        ("column", "None", None),
        ("reference", "stage=I, grade=1", {"stage": "I", "grade": "1"}),
        ("reference", {"grade": 1}, {"grade": "1"}),
        ("time", "days", "days"),
        ("time", "[death, seen]", ["death", "seen"]),
        ("time", ["death", "seen"], ["death", "seen"]),
        (
            "where",
            "stage=III|IV, age>=18, site!=Oslo",
            {"stage": ["III", "IV"], "age": [">=18"], "site": ["!=Oslo"]},
        ),
        ("where", "stage=I|II,stage=III|IV", {"stage": [["I", "II"], ["III", "IV"]]}),
        ("where", "{time: '>= 0', grade: [1, 2]}", {"time": [">= 0"], "grade": ["1", "2"]}),
        ("where", {"grade": 3, "site": "Oslo, north"}, {"grade": ["3"], "site": ["Oslo, north"]}),
        ("codes", 999, ["999"]),
        ("codes", "999,-9", ["999", "-9"]),
        ("codes", "age=999|888", {"age": ["999", "888"]}),
        ("seed", "007", 7),
        ("penalty", "1e-3", 0.001),
        ("selection", "none", None),
        ("missing", "none", "none"),
    ],
)
def test_values_get_their_declared_type_and_keep_it(name, given, expected):
    once = check({name: given}, KNOWN)
    assert once == check(once, KNOWN) == {name: expected}
    assert type(once[name]) is type(expected)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("Seeed", 1, "Did you mean 'seed'"),
        ("seed", "1.5", "seed must be a whole number, not '1.5'"),
        ("seed", None, "seed needs a value"),
        ("penalty", "nan", "penalty must be a number"),
        ("include_patients", "perhaps", "true or false"),
        ("selection", "laso", "Did you mean 'lasso'"),
        ("column", ["a", "b"], "column must be text"),
        ("labels", "[*x, y]", "Put quotes round"),
        ("reference", "stage", "pairs such as"),
        ("data", "absent.csv", "there is no file 'absent.csv'"),
    ],
)
def test_wrong_values_are_refused_with_the_cause(name, given, message):
    with pytest.raises(InputError, match=message):
        check({name: given}, KNOWN)


def test_a_path_survives_a_change_of_working_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(STORED)
    path = check({"data": "results-format-1.json"}, KNOWN)["data"]
    monkeypatch.chdir(tmp_path)
    assert path.is_file()


def test_a_stored_parameter_file_reads_as_written_with_paths_relative_to_itself():
    assert read_parameter_file(STORED / "parameters-format-1.yml", KNOWN) == {
        "data": STORED / "results-format-1.json",
        "column": "007",
        "labels": ["no", "1:DECEASED", "a,b"],
        "reference": {"stage": "I"},
        "seed": 1000,
        "penalty": None,
        "include_patients": False,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [("labels: *x", "not valid YAML"), ("- seed", "name: value"), ("format: 2", "has format 2")],
)
def test_an_unusable_parameter_file_is_explained(tmp_path, content, message):
    (tmp_path / "mine.yml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_parameter_file(tmp_path / "mine.yml", KNOWN)


def test_values_replace_defaults_and_leave_the_comments():
    values = {"data": Path("é.csv"), "column": 'a"\n# b', "labels": ["x", "y"], "penalty": None}
    cell = with_values(CELL, values)
    exec(cell, names := {"Path": Path, "Literal": Literal})
    assert {name: names[name] for name in [*values, "seed"]} == values | {"seed": 1}
    assert [each.help for each in declared(cell).values()] == [each.help for each in KNOWN.values()]
