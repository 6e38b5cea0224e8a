"""A table as people save it reads as the clean one does, or is refused with the cause."""

import gzip

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from markercheck import InputError
from markercheck.io import text
from markercheck.io.cells import numbers
from markercheck.io.tables import read_table
from markercheck.levels import level_key

CLEAN = pd.DataFrame(
    {"id": ["007", "08", "9"], "dose": [1.5, np.nan, -1234.25], "site": ["Zürich", "None", np.nan]}
).astype({"id": object, "site": object})
SAVED = {
    "plain": "id,dose,site\n007,1.5,Zürich\n08,,None\n9,-1234.25,\n",
    "windows": "\ufeffid,dose,site\r\n007,1.5,Zürich\r\n08,#N/A,None\r\n9,-1234.25,NA",
    "old mac": "id,dose,site\r007,1.5,Zürich\r08,,None\r9,-1234.25,\r",
    "decimal commas": "id;dose;site\n007;1,5;Zürich\n08;;None\n9;-1.234,25;\n",
    "tabs and decimal commas": "id\tdose\tsite\n007\t1,5\tZürich\n08\t-\tNone\n9\t−1 234,25\t\n",
    "thousands": 'id,dose,site\n007,1.5,Zürich\n08,n/a,None\n9,"-1,234.25",[Not Available]\n',
    "title and gaps": "Our study,,\n\nid,dose,site\n007,1.5,Zürich\n,,\n08,,None\n \n9,-1234.25,\n,,\n",
    "long title": '"Our study,\nfinal"\nid,dose,site\n007,1.5,Zürich\n08,,None\n9,-1234.25,\n',
    "spaces": "id , dose, site\n 007, 1.5, Zürich \n08, , None\n9, -1234.25, \n",
    "closing delimiter": "id,dose,site\n007,1.5,Zürich,\n08,,None,\n9,-1234.25,,\n",
    "aligned": "id   dose      site\n007  1.5       Zürich \n08   NA        None\n9    -1234.25  NA\n",
    "write.table with commas": '"id" "dose" "site"\n"007" 1,5 "Zürich"\n"08" NA "None"\n"9" -1234,25 NA\n',
    "portals": "id\tdose\tsite\n007\t1.5\tZürich\n08\t[Completed]\tNone\n9\t-1234.25\t'--\n[Null]\t\t\n",
    "cBioPortal": "#Id\tDose\tSite\n#1\t1\t1\nid\tdose\tsite\n007\t1.5\tZürich\n08\t\tNone\n9\t-1234.25\t\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_delimited_text_in_every_usual_form(form):
    assert_frame_equal(read_table(SAVED[form].encode(), text=["id"]), CLEAN)


@pytest.mark.parametrize("name", ["t.csv", "t.CSV.GZ", "t.xlsx", "t.xlsx.gz", "t.parquet", "t.parquet.gz"])
def test_every_kind_of_file(tmp_path, name):
    kind = name.lower().split(".")[1]
    plain = tmp_path / f"plain.{kind}"
    getattr(CLEAN, {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}[kind])(plain, index=False)
    pack = gzip.compress if name.lower().endswith(".gz") else bytes
    (tmp_path / name).write_bytes(pack(plain.read_bytes()))
    assert_frame_equal(read_table(tmp_path / name, text=[0]), CLEAN)


def test_a_dataframe_is_cleaned_and_left_as_it_was():
    typed = pd.DataFrame(
        {"id": CLEAN["id"], "dose": [" 1.5", "NA", -1234.25], "site": ["Zürich ", "None", None]}
    )
    before = typed.copy()
    assert_frame_equal(read_table(typed, text=["id"]), CLEAN)
    assert_frame_equal(typed, before)


def test_a_sheet_of_notes_is_passed_over_and_a_sheet_can_be_named(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["notes"]}).to_excel(book, sheet_name="Read me", index=False)
        CLEAN.to_excel(book, sheet_name="Patients", index=False, startrow=2)
        CLEAN.head(1).to_excel(book, sheet_name="Pilot", index=False)
    assert_frame_equal(read_table(path, text=["id"]), CLEAN)
    assert len(read_table(path, sheet="Pilot")) == 1
    with pytest.raises(InputError, match="Did you mean 'Pilot'"):
        read_table(path, sheet="Pilots")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(tmp_path, state):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        CLEAN.head(1).to_excel(book, sheet_name="Old", index=False)
        CLEAN.to_excel(book, sheet_name="Patients", index=False)
        book.sheets["Old"].sheet_state, book.book.active = state, 1
    assert_frame_equal(read_table(path, text=["id"]), CLEAN)
    assert len(read_table(path, sheet="Old")) == 1


def test_what_write_table_writes_by_default():
    table = read_table(b'"site" "n"\n"1" "Bath, UK; \\"west\\"" 2\n"2" "a, b" NA\n"3" "c, d" 4\n')
    assert table.columns.tolist() == ["column 1", "site", "n"]
    assert table["site"].tolist() == ['Bath, UK; "west"', "a, b", "c, d"]
    assert table["n"].fillna(0).tolist() == [2, 0, 4]


def test_spaces_separate_nothing_in_a_table_that_has_another_delimiter():
    assert read_table(b"Our study\nid,tumour stage\n1,Stage II\n2,Stage I\n").shape == (2, 2)


@pytest.mark.parametrize(
    ("suffix", "write"),
    [("sav", "sav"), ("zsav", "sav"), ("por", "por"), ("dta", "dta"), ("xpt", "xport")],
)
def test_files_of_spss_stata_and_sas(tmp_path, suffix, write):
    saved = CLEAN.fillna({"site": ""}).replace("Zürich", "Bern").rename(columns=str.upper)
    options = {"compress": True} if suffix == "zsav" else {}
    getattr(pyreadstat, f"write_{write}")(saved, path := str(tmp_path / f"t.{suffix}"), **options)
    assert_frame_equal(read_table(path, text=["ID"]), saved.replace("", np.nan))


@pytest.mark.parametrize(
    ("suffix", "gap", "declared"),
    [("sav", 999, {"missing_ranges": {"age": [999]}}), ("dta", "a", {"missing_user_values": {"age": ["a"]}})],
)
def test_value_labels_and_declared_missing_codes(tmp_path, suffix, gap, declared):
    saved = pd.DataFrame({"grade": [3, 1, 2], "age": [50, gap, 61], "pain": [0, 4, 10]})
    saved["seen"] = pd.to_datetime(["2020-01-02", None, "1959-03-04"]).date
    labels = {"grade": {1: "low", 2: "middle", 3: "high", 4: "unused"}, "pain": {0: "none", 10: "worst"}}
    path = str(tmp_path / f"t.{suffix}")
    getattr(pyreadstat, f"write_{suffix}")(saved, path, variable_value_labels=labels, **declared)
    table = read_table(path)
    assert table["grade"].tolist() == ["high", "low", "middle"]
    assert table["grade"].cat.categories.tolist() == ["low", "middle", "high"]
    assert table["age"].fillna(0).tolist() == [50, 0, 61]
    assert table["pain"].tolist() == [0, 4, 10]
    assert table["seen"].dt.year.fillna(0).tolist() == [2020, 0, 1959]


def test_a_polars_frame_reads_as_one_of_pandas():
    columns = {"id": ["007", "08", "9"], "dose": [1.5, None, -1234.25], "site": ["Zürich", "None", None]}
    frame = pl.DataFrame(columns, schema_overrides={"site": pl.Categorical})
    assert_frame_equal(read_table(frame, text=["id"]), CLEAN)
    ordered = frame.with_columns(pl.Series("site", columns["site"], pl.Enum(["Zürich", "None"])))
    assert read_table(ordered)["site"].cat.categories.tolist() == ["Zürich", "None"]


def test_text_has_one_type_under_every_pandas():
    typed = pd.DataFrame({"dose": ["1", "<0.1"], "n": [1, 2]}).astype({"dose": "string"})
    assert read_table(typed)["dose"].dtype == read_table(b"dose,n\n1,1\n<0.1,2\n")["dose"].dtype == object


def test_row_names_from_r_do_not_shift_the_headings():
    table = read_table(b'"a"\t"b"\n"x"\t1\t2\n"y"\t3\t4\n')
    assert table.to_dict("list") == {"column 1": ["x", "y"], "a": [1, 3], "b": [2, 4]}


@pytest.mark.parametrize(("other", "expected"), [("0,5", 1234), ("0.5", 1.234)])
def test_a_doubtful_number_follows_the_rest_of_the_table(other, expected):
    assert read_table(f"a;b\n1.234;{other}\n987;1\n".encode())["a"].tolist() == [expected, 987]


@pytest.mark.parametrize("content", [b"a;b\n1.234;1\n987;2\n", b'a,b\n"1,234",1\n987,\n'])
def test_a_doubtful_number_is_never_guessed(content):
    with pytest.raises(InputError, match=r"'1.234'.*decimal"):
        numbers(read_table(content)["a"])


@given(
    st.lists(st.floats(allow_infinity=False), min_size=60, max_size=60),
    st.sampled_from(",\t"),
    st.integers(0, 3),
)
def test_a_matrix_keeps_every_digit(values, delimiter, n_notes):
    matrix = pd.DataFrame(np.tile(np.reshape(values, (3, 20)), 4)).add_prefix("s").assign(s0=0.5)
    matrix.insert(0, "gene", ["01", f"a{delimiter}b" if n_notes == 3 else "2", np.nan])
    matrix = matrix.astype({"gene": object})
    content = "# a note\n" * n_notes + matrix.to_csv(sep=delimiter, index=False, lineterminator="\r\n")
    assert_frame_equal(read_table(content.encode(), text=[0]), matrix, check_exact=True)


def test_codes_that_python_would_take_for_numbers_stay_text():
    assert read_table(b"a,b\n1_2,TRUE\n3,FALSE\n").to_dict("list") == {
        "a": ["1_2", "3"],
        "b": ["TRUE", "FALSE"],
    }


def test_a_level_is_the_same_however_it_was_typed_or_padded():
    assert set(map(level_key, ["IV", " iv. ", "ＩＶ", "IV\0"])) == {"iv"}
    assert [level_key(code) for code in (2.0, "2.0", "C50.0", "C50")] == ["2", "2", "c50.0", "c50"]


def test_one_bad_cell_deep_in_a_matrix_is_named():
    matrix = pd.DataFrame(np.arange(8000.0).reshape(100, 80)).add_prefix("s").astype(object)
    matrix.iloc[90, 18] = "<0.1"
    table = read_table(matrix.to_csv(index=False).encode())
    assert table["s19"].tolist() == list(range(19, 8000, 80))
    with pytest.raises(InputError, match=r"'s18'.*'<0\.1'.*'90'"):
        numbers(table["s18"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "no columns"),
        ("t.csv", b"a,b\n", "no rows"),
        ("t.csv", b'a,b\n1,x\n2,"see note\n3,y\n4,z\n', "quotation mark before 'see note'"),
        ("t.csv", b'a,b\n1,x\n2,"see note\n' + b"3,y\n" * 40_000, "quotation mark before 'see note'"),
        ("t.csv", b"a,b,a\n1,2,3\n", "More than one column is named 'a'"),
        ("t.csv", b"a,b,c\n1,2,3\n4,5,6\n7,8", "2 cells where the header has 3"),
        ("t.csv", b"a,b\n1,2\n3,4,5\n6,7\n", "3 cells where the header has 2"),
        ("t.csv", "a,b\n1,Zürich\n".encode("cp1252"), "CSV UTF-8"),
        ("t.txt", "a\tb\n1\t2\n".encode("utf-16"), "CSV UTF-8"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n")[:-6], "whole"),
        ("t.xlsx", b"a,b\n1,2\n", "Cannot read t.xlsx"),
        ("t.parquet", b"a,b\n1,2\n", "Cannot read t.parquet"),
        ("t.sav", b"a,b\n1,2\n", "Cannot read t.sav"),
        ("t.sas7bdat", b"a,b\n1,2\n", "Cannot read t.sas7bdat"),
    ],
    ids=range(14),
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / name)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="Cannot read"):
        read_table(tmp_path)


@pytest.mark.parametrize(("name", "pack"), [("t.csv", bytes), ("t.csv.gz", gzip.compress)])
def test_the_size_limit_holds_for_unpacked_content(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(text, "MAX_BYTES", 500)
    (tmp_path / name).write_bytes(pack(b"a,b\n" + b"1,2\n" * 500))
    with pytest.raises(InputError, match="limit of 500 bytes"):
        read_table(tmp_path / name)
