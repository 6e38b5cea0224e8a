"""The drafted parameter file fills in only what the headings settle, and gives no patient away."""

import re

import pandas as pd
import pytest
import yaml

import markercheck as mc
from markercheck.compendium.notebooks import read_notebook, user_parameters
from markercheck.io.template import parameter_template
from markercheck.resources import ROOT


def draft(table, folder, **options):
    table.to_csv(folder / "study.csv", index=False, **options)
    return parameter_template(folder / "study.csv")


def candidates(text):
    return {
        role: yaml.safe_load(names) for role, names in re.findall(r"^(\w+):  # FILL IN from (.*)", text, re.M)
    }


def one_outcome(markers=20):
    return mc.simulate_table(60, markers).drop(columns=["os_days", "os_event"])


def test_the_draft_reads_the_table_and_quotes_no_cell(tmp_path):
    table = one_outcome().assign(name=[f"Person {number}" for number in range(60)])
    text = draft(table, tmp_path)
    settings = yaml.safe_load(text)
    assert (settings["time"], settings["event"], settings["molecular"]) == (
        "pfs_days",
        "pfs_event",
        ["marker_*"],
    )
    cohort = mc.read_cohort(tmp_path / settings.pop("data"), **settings)
    assert cohort.clinical == ("age", "age_group", "histology", "stage", "regimen")
    assert not re.search("simulated-|Person|serous", text)


def test_every_suggested_option_is_one_that_the_notebook_takes(tmp_path):
    options = yaml.safe_load(
        "\n".join(re.findall(r"^# ([a-z_]+: .*)", draft(mc.simulate_table(60), tmp_path), re.M))
    )
    known = user_parameters(read_notebook(ROOT, "added-value"))
    assert {"strata", "split", "molecular_data"} <= set(options) <= set(known)


def test_odd_headings_stay_text(tmp_path):
    names = ["007", "no", 'a: "b" # c', "[x], y", "!!python/none", "line\nmissing: impute"]
    table = mc.simulate_table(60, 6)
    table = table.rename(columns=dict(zip(table.filter(like="marker"), names, strict=True)))
    text = draft(table, tmp_path)
    assert candidates(text)["molecular"] == [*names[:5], "line missing: impute"]
    assert "missing" not in yaml.safe_load(text)


def test_a_table_whose_headings_would_be_patients_is_refused(tmp_path):
    matrix = pd.DataFrame({"Hugo_Symbol": list("ABCDEF"), "P-01": [0, 1] * 3, "P-02": range(6)})
    for table, options in ((matrix, {}), (mc.simulate_table(60), {"header": False})):
        with pytest.raises(mc.InputError, match="does not look like a table of patients"):
            draft(table, tmp_path, **options)


def test_a_study_number_is_not_drafted_as_a_marker(tmp_path):
    mc.simulate_table(60, 2).assign(**{"Study No": range(900, 840, -1)}).to_csv(
        tmp_path / "t.csv", index=False
    )
    drafted = yaml.safe_load(parameter_template(tmp_path / "t.csv"))
    assert drafted["molecular"]
    assert "Study No" not in drafted["molecular"]


def test_roles_that_the_headings_do_not_settle_are_blank_and_list_their_candidates(tmp_path):
    names = {"pfs_days": "ptime", "pfs_event": "pstat", "os_days": "futime", "os_event": "death"}
    table = mc.simulate_table(60, 1).rename(columns=names)[[*names.values(), "age"]]
    text = draft(table.assign(hgb=[11.5, 12.1, 13.4] * 20), tmp_path)
    expected = {
        "time": ["ptime", "futime"],
        "event": ["pstat", "death"],
        "clinical": ["age", "hgb"],
        "molecular": ["hgb"],
    }
    assert candidates(text) == expected
    assert not any(yaml.safe_load(text)[role] for role in expected)


def test_a_lone_candidate_with_a_vague_heading_is_not_taken(tmp_path):
    table = one_outcome().rename(columns={"pfs_days": "pack_years", "pfs_event": "er_status"})
    found = candidates(draft(table, tmp_path))
    assert found["time"] == ["pack_years"]
    assert "er_status" in found["event"]


@pytest.mark.parametrize("layout", ["%Y-%m-%d", "%d/%m/%Y", "%d %b %Y"])
def test_dates_are_proposed_as_start_and_end(tmp_path, layout):
    table = one_outcome()
    entered = pd.Series(pd.date_range("2001-01-13", periods=60), table.index)
    seen = entered + pd.to_timedelta(table.pop("pfs_days"), unit="D")
    text = draft(table.assign(entered=entered.dt.strftime(layout), seen=seen.dt.strftime(layout)), tmp_path)
    assert candidates(text) == {"start": ["entered", "seen"], "end": ["entered", "seen"]}
    assert "2001" not in text
    settings = yaml.safe_load(text) | {"start": "entered", "end": "seen"}
    assert len(mc.read_cohort(tmp_path / settings.pop("data"), **settings)) == 60


def drafted_cohort(text, folder, **answers):
    settings = {name: value for name, value in (yaml.safe_load(text) | answers).items() if value is not None}
    return mc.read_cohort(folder / settings.pop("data"), **settings)


def test_death_in_a_column_of_its_own_is_offered_as_the_competing_event(tmp_path):
    names = {"pfs_days": "ptime", "pfs_event": "pstat", "os_days": "futime", "os_event": "death"}
    text = draft(mc.simulate_table(60, 4).rename(columns=names), tmp_path)
    assert '\n# competing: "death"\n' in text


def test_a_status_with_three_values_asks_for_their_roles(tmp_path):
    text = draft(one_outcome().assign(pfs_event=["none", "relapse", "death", "Unknown"] * 15), tmp_path)
    roles = ("event_value", "competing_value", "censored_value")
    assert candidates(text) == {role: ["death", "none", "relapse"] for role in roles}
    cohort = drafted_cohort(text, tmp_path, event_value="relapse", competing_value="death")
    assert (len(cohort), cohort.n_events, cohort.competing.sum()) == (45, 15, 15)


def test_a_table_with_no_follow_up_is_drafted_as_a_response(tmp_path):
    table = one_outcome().drop(columns="pfs_days").rename(columns={"pfs_event": "pcr"})
    cohort = drafted_cohort(draft(table, tmp_path), tmp_path)
    assert (cohort.yes_no, cohort.n_events) == (True, table["pcr"].sum())


def test_a_registrys_export_offers_both_its_times(tmp_path):
    table = mc.simulate_table(60, 4)
    dead = table["os_event"] == 1
    export = table.filter(regex="^age$|marker").assign(
        case_submitter_id=[f"TCGA-ZZ-{1000 + number}" for number in range(60)],
        vital_status=dead.map({True: "Dead", False: "Alive"}),
        days_to_death=table["os_days"].where(dead, "'--"),
        days_to_last_follow_up=table["os_days"].mask(dead, "'--"),
    )
    text = draft(pd.concat([export] * 2), tmp_path)
    cohort = drafted_cohort(text, tmp_path, time=candidates(text)["time"])
    assert cohort.time.tolist() == table["os_days"].tolist()
    assert cohort.data.index.name == "case_submitter_id"
