"""Choosing patients, joining levels, renaming columns and declaring missing codes."""

import numpy as np
import pandas as pd
import pytest

import markercheck as mc

TABLE = pd.DataFrame(
    {
        "id": list("ABCDEFGHIJ"),
        "days": [30, 400, 95, 12, 800, 61, 365, 200, 999, 1500],
        "died": [1, 0, 1, 1, 0, 1, 1, 1, 0, 0],
        "age": [45, 50, 51, 62, 70, 38, 66, 59, 41, 73],
        "stage": ["I", "II", "III", "IV", "III", "iv", "II", "III", "I", None],
        "size": [">5", "small"] * 5,
    }
)


def read(table=TABLE, **options):
    return mc.read_cohort(table, **{"time": "days", "event": "died", "clinical": ["age"]} | options)


def refusal(table=TABLE, **options):
    with pytest.raises(mc.InputError) as caught:
        read(table, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("where", "kept", "reason"),
    [
        ({"stage": ["III", "IV"]}, "CDEFH", "Outside the selection: 'stage' is III or IV"),
        ({"stage": "II*"}, "BCEGH", "Outside the selection: 'stage' is II*"),
        ({"stage": "!= I"}, "BCDEFGHJ", "Outside the selection: 'stage' != I"),
        ({"age": [">= 50", "<70"]}, "BCDGH", "Outside the selection: 'age' >= 50 and <70"),
        ({"size": ">5"}, "ACEGI", "Outside the selection: 'size' >5"),
        ({"id": ["!= A", "!= c"]}, "BDEFGHIJ", "Not selected by 'id'"),
    ],
)
def test_those_outside_where_are_counted_but_not_towards_the_limit(where, kept, reason):
    cohort = read(where=where, max_excluded=0)
    assert "".join(cohort.data.index) == kept
    assert cohort.exclusions.to_numpy().tolist() == [[reason, 10 - len(kept)]]


def test_faults_outside_the_selection_do_not_matter():
    table = TABLE.astype(object)
    table.loc[0, ["days", "died", "age"]] = ["soon", "moved", "old"]
    assert read(table, where={"stage": "!= I"}).data["age"].tolist() == [50, 51, 62, 70, 38, 66, 59, 73]


def test_levels_are_merged_in_their_place():
    cohort = read(clinical="stage", merge={"stage": ["I", "II"]})
    assert cohort.data["stage"].value_counts(sort=False).tolist() == [4, 3, 2]
    assert cohort.data["stage"].cat.categories[:2].tolist() == ["I or II", "III"]
    pairs = {"stage": [["I", "II"], ["III", "IV"]]}
    turned = read(clinical="stage", merge=pairs, reference={"stage": "III or IV"})
    assert turned.design.matrix[:, 0].tolist() == [1, 1, 0, 0, 0, 0, 1, 0, 1]


def test_numeric_codes_and_strata_can_be_merged():
    table = TABLE.assign(grade=[1, 2, 3, 3, 2] * 2)
    assert read(table, clinical="grade", merge={"grade": [1, 2]}).design.columns.tolist() == ["grade=3"]
    assert set(read(table, strata="grade", merge={"grade": [1, 2]}).strata) == {"1 or 2", "3"}


def test_a_second_cohort_may_lack_a_level():
    options = {
        "clinical": "stage",
        "merge": {"stage": ["0", "I"]},
        "where": {"stage": ["0", "I", "II", "III"]},
    }
    assert read(for_fitting=False, **options).data["stage"].cat.categories.tolist() == ["0 or I", "II", "III"]


def test_renaming_comes_first_and_reaches_the_molecular_file():
    theirs = TABLE.rename(columns={"age": "Alter", "days": "Tage", "id": "Nr"}).assign(age=1)
    markers = pd.DataFrame({"Nr": TABLE["id"], "PR": np.arange(10.0)})
    rename = {"Alter": "age", "Tage": "days", "Nr": "id", "PR": "pgr"}
    cohort = read(theirs, rename=rename, molecular_data=markers, molecular="pgr", where={"age": "> 40"})
    assert cohort.data.loc["B"].to_dict() == {"age": 50, "pgr": 1}
    assert len(cohort) == 9


@pytest.mark.parametrize("code", [999, -99, 888, -1])
@pytest.mark.parametrize("by_column", [False, True])
def test_a_code_for_missing_is_named_and_can_be_declared(code, by_column):
    table = TABLE.assign(age=[code, *TABLE["age"][1:]])
    assert f"'age' is {code} for id 'A'" in refusal(table)
    cohort = read(table, missing_codes={"age": [code]} if by_column else [code])
    assert cohort.time.tolist() == TABLE["days"][1:].tolist(), "999 days is a true follow-up"
    assert read(table, trusted="age").data["age"].iloc[0] == code


def test_an_age_of_99_is_no_code_but_grade_9_and_999_months_are():
    assert len(read(TABLE.assign(age=[99, 99, *TABLE["age"][2:]]))) == 10
    assert "missing_codes" in refusal(TABLE.assign(age=[1, 2, 3, 9, 2] * 2))
    months = TABLE.assign(days=[*range(1, 10), 999])
    assert "'days' is 999" in refusal(months)
    assert read(months, missing_codes=[999]).time.max() == 9


def test_codes_may_be_words_and_may_be_in_the_status():
    table = TABLE.assign(died=[9, *TABLE["died"][1:]], stage=["I", "X", *["I", "II"] * 4])
    assert "".join(read(table, clinical="stage", missing_codes=[9, "x"]).data.index) == "CDEFGHIJ"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": {"stag": "I"}}, "Did you mean 'stage'"),
        ({"where": {"stage": "IIII"}}, "Did you mean 'III'"),
        ({"where": {"age": "> old"}}, "Give a number"),
        ({"where": {"age": "> 100"}}, "No patient is left"),
        ({"where": "age > 50"}, "where must be"),
        ({"clinical": "stage", "merge": {"stage": ["I", "IIII"]}}, "Did you mean 'III'"),
        ({"clinical": "stage", "merge": {"stage": [["I", "II"], ["II", "III"]]}}, "none of them twice"),
        ({"merge": {"stage": ["I", "II"]}}, "no variable to merge"),
        ({"rename": {"stag": "figo"}}, "Did you mean 'stage'"),
        ({"missing_codes": {"aeg": [999]}}, "Did you mean 'age'"),
        ({"trusted": ["aeg"]}, "Did you mean 'age'"),
    ],
)
def test_a_slip_is_refused_with_the_cause(options, cause):
    assert cause in refusal(**options)


def test_patients_who_only_test_a_model_may_all_have_one_level():
    options = {"clinical": ["age", "stage"], "where": {"stage": "III"}, "merge": {"stage": ["III", "V"]}}
    assert set(read(for_fitting=False, **options).data["stage"]) == {"III or V"}


def test_two_codes_do_not_hide_each_other():
    assert "'age' is 999" in refusal(TABLE.assign(age=[998, 999, *TABLE["age"][2:]]))


def test_genotypes_are_told_apart_by_case():
    cohort = read(
        TABLE.assign(snp=["AA", "Aa", "aa", "Aa", "AA"] * 2), clinical="snp", reference={"snp": "aa"}
    )
    assert cohort.design.columns.tolist() == ["snp=AA", "snp=Aa"]
    table = TABLE.assign(snp=["AA", "Aa", "aa", "Aa", "AA"] * 2)
    assert "".join(read(table, where={"snp": "AA"}).data.index) == "AEFJ"
