"""The three kinds of outcome, and refusals whose advice gives the right answer."""

import numpy as np
import pandas as pd
import pytest

import markercheck as mc

DAYS = [30, 400, 95, 12, 800, 61, 365, 200, 999, 1500]
DIED = np.array([1, 0, 1, 1, 0, 1, 1, 1, 0, 0], bool)
TABLE = pd.DataFrame({"days": DAYS, "status": DIED * 1, "age": [45, 50, 51, 62, 70, 38, 66, 59, 41, 73]})
THREE = [1, 0, 2, 1, 0, 2, 1, 1, 0, 2]


def read(table=TABLE, **options):
    return mc.read_cohort(table, **{"time": "days", "event": "status", "clinical": ["age"]} | options)


def refusal(table=TABLE, **options):
    with pytest.raises(mc.InputError) as caught:
        read(table, **options)
    return str(caught.value)


def responses(values, **options):
    return mc.read_cohort(TABLE.assign(pcr=values), response="pcr", clinical=["age"], **options)


@pytest.mark.parametrize("roles", [{}, {"event_value": 1}, {"event_value": 1, "censored_value": 0}])
def test_three_values_are_refused_while_one_could_be_a_competing_event(roles):
    assert "competing_value" in refusal(TABLE.assign(status=THREE), **roles)


@pytest.mark.parametrize("names", [[0, 1, 2], ["cens", "rec", "nmrec"]])
def test_a_competing_event_is_kept_apart_or_censored_as_asked(names):
    table = TABLE.assign(status=[names[code] for code in THREE])
    cohort = read(table, event_value=names[1], competing_value=names[2])
    assert (cohort.event + 2 * cohort.competing).tolist() == THREE
    assert cohort.observed.kind == "competing"
    assert f"'{names[2]}' is a competing event and '{names[0]}' is censoring" in cohort.description
    censored = read(table, event_value=names[1], censored_value=names[2])
    assert (censored.competing, censored.event.tolist()) == (None, cohort.event.tolist())


def test_the_competing_event_may_have_a_column_of_its_own():
    table = TABLE.assign(status=np.equal(THREE, 1), death=[2, 1, 2, 1, 1, 2, 2, 1, None, 2])
    assert "Give it as competing_value" in refusal(table, competing="death")
    cohort = read(table, competing="death", competing_value=2)
    assert (cohort.event + 2 * cohort.competing).tolist() == [*THREE[:8], 2]
    assert "'death' is a competing event" in cohort.description


def test_a_competing_column_with_three_values_is_settled_as_the_refusal_says():
    table = TABLE.assign(status=np.equal(THREE, 1), death=[0, 0, "stroke", 0, 0, "fall", 0, 0, 0, "fall"])
    assert "List as competing_value all" in refusal(table, competing="death")
    cohort = read(table, competing="death", competing_value=["stroke", "fall"])
    assert (cohort.event + 2 * cohort.competing).tolist() == THREE


def test_the_one_value_left_over_may_be_the_event():
    assert read(TABLE.assign(status=DIED + 1), censored_value=1).event.tolist() == DIED.tolist()


@pytest.mark.parametrize(
    "word", ["Unknown", "Not Reported", "not_recorded", "9: unknown", "[Not Known]", "?"]
)
@pytest.mark.parametrize("roles", [{}, {"event_value": "Dead"}])
def test_an_unknown_status_is_missing_and_never_censoring(word, roles):
    cohort = read(TABLE.assign(status=[*np.where(DIED, "Dead", "Alive")[:9], word]), **roles)
    assert cohort.time.tolist() == DAYS[:9]
    assert cohort.exclusions.to_numpy().tolist() == [["Time or event missing: 'status'", 1]]


def test_death_of_unknown_cause_is_not_an_unknown_status():
    table = TABLE.assign(status=[*np.where(DIED, "Dead", "Alive")[:9], "Dead, unknown cause"])
    assert "What does 'Dead, unknown cause' mean?" in refusal(table, event_value="Dead")


@pytest.mark.parametrize(
    ("values", "roles"),
    [
        (DIED * 1, {}),
        (np.where(DIED, "Responder", "Non-responder"), {}),
        (np.where(DIED, "pCR", "RD"), {"event_value": "pCR"}),
        (
            np.where(DIED, ["CR", "PR"] * 5, ["SD", "PD"] * 5),
            {"event_value": ["CR", "PR"], "censored_value": "SD"},
        ),
    ],
)
def test_a_response_is_a_yes_no_outcome(values, roles):
    cohort = responses(values, **roles)
    assert (cohort.observed.kind, cohort.event.tolist(), set(cohort.time)) == ("yes-no", DIED.tolist(), {1})
    assert "is yes and" in cohort.description


def test_a_response_that_is_unknown_or_the_same_for_all():
    assert responses(["NE", *DIED[1:]]).exclusions.to_numpy().tolist() == [["Response missing: 'pcr'", 1]]
    with pytest.raises(mc.InputError, match="Every patient"):
        responses(1)
    with pytest.raises(mc.InputError, match=r"takes no .* censor_at"):
        responses(DIED, censor_at=5)


def test_censor_at_ends_both_kinds_of_event_but_keeps_one_on_the_day():
    cohort = read(TABLE.assign(status=THREE), competing_value=2, censor_at=365)
    assert cohort.time.tolist() == [30, 365, 95, 12, 365, 61, 365, 200, 365, 365]
    assert (cohort.event + 2 * cohort.competing).tolist() == [*THREE[:9], 0]


@pytest.mark.parametrize("max_excluded", [0.3, 1])
def test_time_in_two_columns_never_costs_the_survivors(max_excluded):
    table = TABLE.assign(to_death=TABLE.days.where(DIED), last_seen=TABLE.days.where(~DIED))
    for alone in ("to_death", "last_seen"):
        message = refusal(table, time=alone, max_excluded=max_excluded)
        assert "set time to [to_death, last_seen]" in message
        assert "max_excluded" not in message
    cohort = read(table, time=["to_death", "last_seen"])
    assert (cohort.time.tolist(), cohort.event.tolist()) == (DAYS, DIED.tolist())


def test_a_last_visit_does_not_hide_the_day_of_death():
    table = TABLE.assign(to_death=TABLE.days.where(DIED), last_seen=TABLE.days - 5 * DIED)
    assert "Put 'to_death' first" in refusal(table, time=["last_seen", "to_death"])
    assert read(table, time=["to_death", "last_seen"]).time.tolist() == DAYS


def test_the_end_may_be_in_two_columns_of_dates():
    end = (pd.Timestamp("2020-01-13") + pd.to_timedelta(TABLE.days, unit="D")).dt.strftime("%d/%m/%Y")
    table = TABLE.assign(entry="13/01/2020", death=end.where(DIED), seen=end.where(~DIED))
    message = refusal(table, time=None, start="entry", end="death")
    assert message.startswith("'death' is missing") and "set end to [death, seen]" in message
    assert read(table, time=None, start="entry", end=["death", "seen"]).time.tolist() == DAYS


@pytest.mark.parametrize("start", [43831, 43831.75, "2020-01-01"])
def test_a_spreadsheets_day_numbers_are_dates_but_years_are_not(start):
    dates = {"time": None, "start": "a", "end": "b"}
    assert read(TABLE.assign(a=start, b=TABLE.days + 43831), **dates).time.tolist() == DAYS
    assert "as dates" in refusal(TABLE.assign(a=2005, b=2010), **dates)


@pytest.mark.parametrize("columns", [{}, {"time": None, "start": "a", "end": "b"}])
def test_negative_follow_up_can_be_left_out_as_the_refusal_says(columns):
    table = TABLE.assign(days=[-3, *DAYS[1:]], a=43831, b=lambda t: t.days + 43831)
    assert "where to {time: '>= 0'}" in refusal(table, **columns)
    cohort = read(table, where={"time": ">= 0"}, max_excluded=0, **columns)
    assert cohort.time.tolist() == DAYS[1:]
    assert cohort.exclusions.to_numpy().tolist() == [["Outside the selection: 'time' >= 0", 1]]


@pytest.mark.parametrize("heading", ["overall_survival", "Survivor"])
def test_a_one_under_survival_is_questioned(heading):
    table = TABLE.assign(**{heading: 1 - DIED})
    assert "event_value" in refusal(table, event=heading)
    assert read(table, event=heading, event_value=0).event.tolist() == DIED.tolist()


def test_a_one_that_goes_with_long_follow_up_is_questioned_under_any_heading():
    rng = np.random.default_rng(0)
    death, end = rng.exponential(3, 200), rng.uniform(2, 8, 200)
    table = pd.DataFrame({"days": np.minimum(death, end), "status": death < end, "age": rng.normal(size=200)})
    assert read(table).n_events == (death < end).sum()
    assert "as survivors are" in refusal(table.assign(status=death > end))
    assert read(table.assign(status=death > end), event_value=False).n_events == (death < end).sum()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"response": "status"}, "takes no time"),
        ({"event": None}, "Set event"),
        ({"event_value": 1, "competing_value": 1}, "both event_value and competing_value"),
        ({"competing_value": 2}, "competing_value is '2', but"),
        ({"censor_at": 5}, "before the first event (12)"),
        ({"censor_at": "soon"}, "a time above zero"),
    ],
)
def test_parameters_that_cannot_be_meant_are_refused(options, cause):
    assert cause in refusal(**options)


def test_late_events_are_not_questioned_under_a_heading_that_names_the_event():
    rng = np.random.default_rng(0)
    death, end = 6 * rng.weibull(4, 200), rng.exponential(6, 200)
    table = pd.DataFrame({"days": np.minimum(death, end), "status": death < end, "age": rng.normal(size=200)})
    for heading in ("died", "OS_event"):
        assert read(table.rename(columns={"status": heading}), event=heading).n_events == (death < end).sum()
    for heading in ("status", "no_event"):
        assert "as survivors are" in refusal(table.rename(columns={"status": heading}), event=heading)


def test_the_other_time_is_found_by_its_blanks_under_any_heading():
    table = TABLE.assign(tod=TABLE.days.where(DIED), kontakt=TABLE.days.where(~DIED))
    assert "set time to [tod, kontakt]" in refusal(table, time="tod")


def test_two_patients_of_99_are_a_tail_but_three_far_out_are_a_code():
    assert len(read(TABLE.assign(age=[99, 99, *range(40, 64, 3)]))) == 10
    assert "missing_codes to [-7777]" in refusal(TABLE.assign(age=[-7777, *TABLE.age[1:]]))
    assert "missing_codes to [99]" in refusal(TABLE.assign(age=[99, 99, 99, *range(40, 61, 3)]))
