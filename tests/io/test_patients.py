"""What read_cohort makes of the tables that people bring."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import markercheck as mc
from markercheck.compendium.wording.cohorts import patient_flow, table_1
from markercheck.io import rows, variables

IDS = [f"{number:03d}" for number in range(1, 9)]
DIED = np.array([1, 0, 1, 1, 0, 1, 0, 1], bool)
DAYS = [30, 400, 95, 12, 800, 61, 365, 200]
TABLE = pd.DataFrame(
    {
        "patient_id": IDS,
        "os_days": DAYS,
        "died": DIED.astype(int),
        "age": [45, 50, 51, 62, 70, 38, 66, 59],
        "stage": ["III", "I", "II", "III", "I", "III", "II", "III"],
        "p1": [0.5, 1.25, -0.75, 2.0, 0.25, 1.5, -1.0, 0.0],
        "p2": [3.5, 1.0, 4.5, 1.5, 5.0, 9.0, 2.5, 6.0],
    }
)
COLUMNS = {"time": "os_days", "event": "died", "clinical": ["age", "stage"], "molecular": ["p*"]}


def read(table=TABLE, **options):
    return mc.read_cohort(table, **COLUMNS | options)


def edited(column, row, value):
    table = TABLE.astype({column: object})
    table.loc[row, column] = value
    return table


def refusal(table=TABLE, **options):
    with pytest.raises(mc.InputError) as caught:
        read(table, **options)
    return str(caught.value)


def test_a_file_becomes_a_cohort_with_its_ids_as_text(tmp_path):
    TABLE.to_csv(tmp_path / "study.csv", index=False)
    cohort = read(tmp_path / "study.csv")
    assert cohort.data.index.tolist() == IDS
    assert (cohort.time.tolist(), cohort.event.tolist()) == (DAYS, DIED.tolist())
    assert (cohort.clinical, cohort.molecular, cohort.time_unit) == (("age", "stage"), ("p1", "p2"), "days")
    assert cohort.design.columns.tolist() == ["age", "stage=II", "stage=III", "p1", "p2"]
    assert cohort.design.matrix[0].tolist() == [45, 0, 1, 0.5, 3.5]
    assert "5 events" in repr(cohort)
    assert "reference levels are 'stage=I'" in cohort.description


def test_ids_come_from_a_named_column_or_the_index_or_else_the_row():
    renamed = TABLE.rename(columns={"patient_id": "code"})
    assert read(renamed, id="code").data.index.tolist() == IDS
    assert read(renamed.set_index("code")).data.index.tolist() == IDS
    assert read(renamed).data.index.tolist() == list(range(1, 9))


@pytest.mark.parametrize("heading", ["pT", "sample", "Unnamed: 0"])
def test_a_column_that_only_sounds_like_an_id_is_not_taken_for_one(heading):
    table = TABLE.drop(columns="patient_id").assign(**{heading: [1, 2] * 4})
    assert len(read(table, molecular=["p1"])) == 8


def test_every_kind_of_dataframe_column_is_read():
    table = (
        edited("age", 0, None).infer_objects().assign(p2=DIED[::-1], os_days=pd.to_timedelta(DAYS, unit="D"))
    )
    for typed in (
        table.convert_dtypes(),
        table.convert_dtypes(dtype_backend="pyarrow"),
        table.astype({"died": "category"}),
    ):
        cohort = read(typed)
        assert (cohort.time.tolist(), cohort.event.tolist()) == (DAYS[1:], DIED[1:].tolist())
        assert cohort.design.matrix[0].tolist() == [50, 0, 0, 1.25, 0]


def test_the_cohort_shares_nothing_with_the_callers_table():
    table = TABLE.copy()
    cohort = read(table, split={"age": 50}, reference={"stage": "II"})
    assert_frame_equal(table, TABLE)
    table.loc[0, ["p1", "os_days"]] = 99
    assert (cohort.data["p1"].iloc[0], cohort.time[0]) == (0.5, 30)


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        (True, False),
        (1.0, 0.0),
        ("TRUE", "FALSE"),
        ("yes", " No"),
        ("Dead", "Alive"),
        ("1:DECEASED", "0:LIVING"),
    ],
)
def test_plain_event_codings_are_read(yes, no):
    assert read(TABLE.assign(died=np.where(DIED, yes, no))).event.tolist() == DIED.tolist()


@pytest.mark.parametrize(
    ("values", "event_value"),
    [
        (DIED + 1, 2),
        (DIED + 1, ["2"]),
        (["Dead", "Alive", "Relapsed", "Dead", "Alive", "Dead", "Alive", "dead"], ["dead", "relapsed"]),
    ],
)
def test_a_doubtful_event_coding_is_named_and_can_be_settled(values, event_value):
    table = TABLE.assign(died=values)
    message = refusal(table)
    assert "event_value" in message
    assert all(str(value).lower() in message.lower() for value in values)
    assert read(table, event_value=event_value).event.tolist() == DIED.tolist()


@pytest.mark.parametrize("heading", ["censored", "Alive"])
def test_a_heading_that_may_reverse_the_coding_is_questioned(heading):
    table = TABLE.assign(**{heading: 1 - DIED})
    assert "event_value" in refusal(table, event=heading)
    cohort = read(table, event=heading, event_value=0)
    assert cohort.event.tolist() == DIED.tolist()
    assert cohort.event_coding == {"0": True, "1": False}
    assert "'0' is the event and '1' is censoring" in cohort.description


@pytest.mark.parametrize("gap", ["", "NA", "#N/A", "[Not Available]", None])
def test_a_patient_with_a_gap_is_left_out_and_accounted_for(gap):
    table = edited("p1", 2, gap).assign(os_days=[*DAYS[:7], gap])
    cohort = read(table)
    assert cohort.data.index.tolist() == ["001", "002", "004", "005", "006", "007"]
    assert patient_flow(cohort).reset_index().to_numpy().tolist() == [
        ["In the source", 8],
        ["Left out. Time or event missing: 'os_days'", 1],
        ["Left out. Molecular value missing: 'p1'", 1],
        ["Analysed", 6],
        ["With the event", 3],
    ]


def test_losing_many_patients_stops_the_run_unless_allowed_or_imputed():
    table = edited("p2", [0, 1, 2], None)
    assert "3 of 8 patients, most through 'p2' (3)" in refusal(table)
    assert len(read(table, max_excluded=0.5)) == 5
    imputed = read(table, missing="impute")
    assert len(imputed) == 8
    assert imputed.data["p2"].isna().sum() == 3, "each fit fills the gaps from its own training patients"


def test_an_outcome_and_a_whole_panel_are_never_imputed():
    table = edited("died", 0, None)
    table.loc[1, ["p1", "p2"]] = np.nan
    assert read(table, missing="impute").data.index.tolist() == IDS[2:]


@pytest.mark.parametrize("cell", ["<0.1", "12 mg", "1.2.3", np.inf])
@pytest.mark.parametrize("column", ["p1", "age", "os_days"])
def test_text_among_numbers_is_named(column, cell):
    message = refusal(edited(column, 3, cell))
    assert all(part in message for part in (column, str(cell), "004"))


def test_numbers_that_all_carry_a_unit_do_not_become_levels():
    assert "'45 y'" in refusal(TABLE.assign(age=TABLE["age"].astype(str) + " y"))


def test_spellings_of_a_level_are_merged_and_the_reference_can_be_chosen():
    table = TABLE.assign(stage=["III", "I", "II", "iii", "I.", " III ", "II", "III"])
    assert read(table).data["stage"].tolist() == TABLE["stage"].tolist()
    assert read(table, reference={"stage": "iii"}).design.columns[1:3].tolist() == ["stage=I", "stage=II"]


def test_levels_follow_a_declared_order_or_else_a_natural_one():
    ordered = pd.Categorical(TABLE["stage"], ["IV", "III", "II", "I"])
    assert read(TABLE.assign(stage=ordered)).data["stage"].cat.categories.tolist() == ["III", "II", "I"]
    numbered = TABLE["stage"].map({"I": "T10", "II": "T2", "III": "T1"})
    assert read(TABLE.assign(stage=numbered)).data["stage"].cat.categories.tolist() == ["T1", "T2", "T10"]


def test_numeric_codes_can_be_declared_categorical():
    table = TABLE.assign(stage=TABLE["stage"].str.len() * 1.0)
    assert "stage" in read(table).design.columns
    cohort = read(table, categorical=["stage"], reference={"stage": 3})
    assert cohort.design.columns[1:3].tolist() == ["stage=1", "stage=2"]


def test_a_level_that_left_with_its_patient_is_dropped():
    table = edited("stage", 0, "IV").assign(age=[None, *TABLE["age"][1:]])
    assert read(table).data["stage"].cat.categories.tolist() == ["I", "II", "III"]


def test_a_split_keeps_the_number_and_adds_groups():
    cohort = read(split={"age": "50"})
    assert cohort.clinical == ("age", "age_group", "stage")
    assert cohort.design.columns[1] == "age_group=over 50"
    assert cohort.design.matrix[:, 1].tolist() == [0, 0, 1, 1, 1, 0, 1, 1]


def test_strata_are_read_as_levels():
    cohort = read(TABLE.assign(prefecture=["A", "a ", "B", "B", "A", None, "B", "A"]), strata="prefecture")
    assert cohort.strata.tolist() == ["A", "A", "B", "B", "A", "B", "A"]
    assert cohort.molecular == ("p1", "p2")


def dated(layout, starts=("2019-01-25",) * 8, days=DAYS):
    start = pd.Series(pd.to_datetime(starts))
    dates = {"from": start, "to": start + pd.to_timedelta(days, unit="D")}
    return TABLE.assign(**{key: date.dt.strftime(layout) if layout else date for key, date in dates.items()})


DATES = {"time": None, "start": "from", "end": "to"}


@pytest.mark.parametrize(
    "layout", [None, "%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y 09:30", "%d-%b-%Y"]
)
def test_dates_give_days(layout):
    assert read(dated(layout).to_csv(index=False).encode(), **DATES).time.tolist() == DAYS
    assert read(dated(layout), **DATES).time.tolist() == DAYS


def test_a_day_and_month_order_that_the_data_cannot_settle_is_refused():
    table = dated("%d/%m/%Y", ["2019-02-01"] * 8, range(1, 9))
    assert "date_order" in refusal(table, **DATES)
    assert read(table, **DATES, date_order="dmy").time.tolist() == list(range(1, 9))
    assert read(table, **DATES, date_order="mdy").time[:2].tolist() == [31, 59]
    assert "two-digit" in refusal(dated("%d/%m/%y"), **DATES)
    assert read(dated("%d/%m/%y"), **DATES, date_order="dmy").time.tolist() == DAYS


@pytest.mark.parametrize(
    ("date", "cause"),
    [("31/02/2020", "'31/02/2020'"), ("03/25/2020", "like the others"), ("20/01/2019", "before")],
)
def test_a_wrong_date_is_named(date, cause):
    table = dated("%d/%m/%Y")
    table.loc[4, "to"] = date
    message = refusal(table, **DATES)
    assert cause in message
    assert "005" in message


def test_dates_half_converted_by_a_spreadsheet_are_refused():
    assert "swapped" in refusal(
        TABLE.assign(**{"from": "2018-01-01", "to": ["2020-03-04", "25/03/2020"] * 4}), **DATES
    )


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (edited("os_days", 5, -3), {}, "negative for patient_id '006'"),
        (TABLE.assign(died=0), {}, "No patient has an event"),
        (edited("patient_id", 5, "002"), {}, "repeats '002'"),
        (edited("patient_id", 5, ""), {}, "blank in data row '6'"),
        (TABLE, {"molecular": ["*d*"]}, "'os_days', 'died' cannot be a predictor"),
        (TABLE.assign(pfs_days=range(8)), {}, "'pfs_days', which looks like an outcome"),
        (TABLE.assign(p3=DAYS), {}, "'p3' is a copy of the time"),
        (TABLE.assign(p3=7), {}, "'p3' is constant"),
        (TABLE.assign(p3=TABLE["p1"]), {}, "'p3' duplicates 'p1'"),
        (TABLE.assign(phase="x" + TABLE["stage"]), {}, "'phase' duplicates 'stage'"),
        (TABLE.rename(columns={"p2": "p1"}), {}, "More than one column is named 'p1'"),
        (TABLE, {"molecular": ["age"]}, "both clinical and molecular"),
        (pd.concat([TABLE] * 2), {"molecular": ["age"]}, "both clinical and molecular"),
        (TABLE, {"clinical": [], "molecular": [], "strata": "stage"}, "No variables"),
        (TABLE, {"time": "os_day"}, "Did you mean 'os_days'"),
        (TABLE, {"clinical": ["Stage"]}, "Did you mean 'stage'"),
        (TABLE, {"molecular": ["q*"]}, "no column matching 'q*'"),
        (TABLE, {"clinical": [], "molecular": []}, "No variables"),
        (TABLE, {"time": None}, "either time"),
        (TABLE, {"time": "died"}, "a column each"),
        (TABLE, {"event_value": "dead"}, "holds only '0', '1'"),
        (TABLE, {"missing": "imput"}, "Did you mean 'impute'"),
        (TABLE, {"reference": {"stage": "IIII"}}, "Did you mean 'III'"),
        (TABLE, {"reference": {"age": 45}}, "List it under categorical"),
        (TABLE, {"split": {"age": 90}}, "runs from 38 to 70"),
        (TABLE, {"split": {"stage": 2}}, "not numeric"),
        (dated(None), {"time": "to"}, "give start and end"),
        (dated(None), {"clinical": ["to"]}, "holds dates"),
    ],
)
def test_bad_input_is_refused_with_the_cause(table, options, cause):
    assert cause in refusal(table, **options)


def test_a_wide_panel_sets_its_useless_markers_aside_and_names_them():
    panel = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 200))).add_prefix("g")
    panel = panel.assign(g3=0.0, g7=panel["g1"], g9=np.nan)
    cohort = read(TABLE.join(panel), molecular="g*")
    assert (len(cohort), len(cohort.molecular)) == (8, 197)
    assert "set aside: 'g3', 'g7', 'g9'" in cohort.description


def test_free_text_is_too_many_levels():
    table = pd.concat([TABLE] * 8).assign(patient_id=range(64), stage=[f"note {n}" for n in range(64)])
    assert "64 different values" in refusal(table)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [(rows, "MAX_PATIENTS", "8 patients"), (variables, "MAX_VARIABLES", "4 variables")],
)
def test_limits_on_size(monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 3)
    assert f"{cause} and the limit is 3" in refusal()


def test_odd_headings_stay_as_written():
    names = ["<script>x</script>", "=SUM(A1)", "a$b$", "dose [mg], daily"]
    table = TABLE.rename(columns=dict(zip(["age", "stage", "p1", "p2"], names, strict=True)))
    cohort = read(table.to_csv(index=False).encode(), clinical=names[:2], molecular=names[2:])
    assert cohort.data.columns.tolist() == names


def test_table_1_shows_references_counts_and_events():
    rows = table_1(read(edited("p1", 0, None), missing="impute"), {}).to_numpy().tolist()
    assert rows[0][3:] == [8, 5]
    assert rows[1] == ["clinical", "age", "median 55 (quartiles 48.8 to 63)", 8, 5]
    assert [row[2:] for row in rows[2:5]] == [["I (reference)", 2, 0], ["II", 2, 1], ["III", 4, 4]]
    assert rows[6] == ["molecular", "p1", "missing, imputed in each fit", 1, 1]


@pytest.mark.parametrize(
    "copy",
    [
        lambda t: (t.os_days / 30.4).round(1),
        lambda t: 1 - t.os_event,
        lambda t: t.os_event.map({0: "nein", 1: "ja"}),
    ],
)
def test_the_outcome_under_another_name_is_refused(copy):
    table = mc.simulate_table(100, 2).assign(harmless=copy)
    with pytest.raises(mc.InputError, match="'harmless' is a copy of the time or the event"):
        mc.read_cohort(table, time="os_days", event="os_event", clinical=["age"], molecular=["harmless"])


def test_a_second_spelling_of_the_event_is_not_counted_as_censoring():
    table = mc.simulate_table(99, 2).assign(status=["Relapse", "Relapsed", "No relapse"] * 33)
    columns = {"time": "os_days", "event": "status", "clinical": ["age"]}
    with pytest.raises(mc.InputError, match="'Relapsed', which looks like another spelling"):
        mc.read_cohort(table, event_value="Relapse", **columns)
    assert mc.read_cohort(table, event_value=["Relapse", "Relapsed"], **columns).n_events == 66


def test_blanks_among_events_and_one_stratum_a_patient_are_explained():
    table = mc.simulate_table(60, 2).assign(marked=lambda t: t.os_event.map({1: "yes"}), bed=range(60))
    with pytest.raises(mc.InputError, match="only events and blanks"):
        mc.read_cohort(table, time="os_days", event="marked", clinical=["age"])
    with pytest.raises(mc.InputError, match="cannot be the strata"):
        mc.read_cohort(table, time="os_days", event="os_event", clinical=["age"], strata="bed")
