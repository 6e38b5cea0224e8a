"""Read who had the event, and when."""

import re

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice, name_some
from .cells import as_text, level_key, name_rows, numbers

# Words in one pattern mean the same; words from two patterns are two kinds of event.
_EVENTS = (
    r"1|true|t|yes|y|event",
    r"dead|deceased|died|death",
    r"progress(ed|ion)|relapsed?|recurre(d|nce)|recurred/progressed",
    r"1:.+",
)
_CENSORED = (
    r"0|false|f|no|n|alive|living|censored|0:.+|no (event|progression|relapse|recurrence)|disease.?free"
)
_DATE_ORDERS = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y"}


def read_events(column: pd.Series, event_value: object) -> tuple[pd.Series, dict[str, bool], str]:
    """Return 1, 0 or NaN for each patient, whether each value is the event, and a sentence that says so."""
    codes, values = pd.factorize(column, sort=True)
    keys = [level_key(value) for value in values]
    spellings = {key: as_text(value) for key, value in zip(keys, values, strict=True)}
    if event_value is None:
        events = _usual_events(str(column.name), spellings)
    else:
        several = pd.api.types.is_list_like(event_value)
        events = set(map(level_key, event_value if several else [event_value]))  # type: ignore[call-overload]
        if absent := sorted(events.difference(keys)):
            raise InputError(
                f"event_value is {name_some(absent)}, but column {column.name!r} holds only "
                f"{name_some(spellings.values(), 8)}. Choose among those."
            )
        if twins := [spellings[key] for key in spellings if key not in events and _respells(key, events)]:
            raise InputError(
                f"Column {column.name!r} also holds {name_some(twins)}, which looks like another spelling of "
                "the event. Add it to event_value, or recode it if it means something else."
            )
    seen = name_some(spellings[key] for key in spellings if key in events)
    censored = name_some(spellings[key] for key in spellings if key not in events) or "nothing"
    flags = pd.Series(np.array([*(key in events for key in keys), np.nan])[codes], column.index)
    if flags.hasnans and flags.min() == 1:
        raise InputError(
            f"Column {column.name!r} holds only events and blanks. If a blank means that there was no event, "
            "write 0 in those cells; if it means unknown, remove those rows."
        )
    sentence = f"In {column.name!r}, {seen} is the event and {censored} is censoring."
    return flags.rename(column.name), {key: key in events for key in keys}, sentence


def _respells(key: str, events: set[str]) -> bool:
    same_kind = (pattern for pattern in _EVENTS if re.fullmatch(pattern, key))
    return any(
        re.fullmatch(pattern, event) and event[0] == key[0] for pattern in same_kind for event in events
    )


def _usual_events(name: str, spellings: dict[str, str]) -> set[str]:
    kinds = [{key for key in spellings if re.fullmatch(pattern, key)} for pattern in _EVENTS]
    events = set().union(*kinds)
    known = all(key in events or re.fullmatch(_CENSORED, key) for key in spellings)
    # A yes under the heading "alive" or "censored" may mean that there was no event.
    reversible = kinds[0] and re.search(r"cens|cnsr|alive|living|survived|free$", name, re.IGNORECASE)
    if not known or reversible or sum(map(bool, kinds)) > 1:
        raise InputError(
            f"Column {name!r} holds {name_some(spellings.values(), 8)}. Which of them means that the event "
            "happened? Give it as event_value; every other value then counts as censored."
        )
    return events


def read_times(column: pd.Series) -> pd.Series:
    """Return durations as floats, in days if they are time differences."""
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    times = numbers(column, " For dates, give start and end in place of time.")
    if (times < 0).any():
        raise InputError(
            f"Column {column.name!r} is negative for {name_rows(times.index[times < 0])}. Correct those "
            "times."
        )
    return times


def days_between(start: pd.Series, end: pd.Series, date_order: str | None) -> pd.Series:
    """Return the days from one date to another, under the only day and month order that fits."""
    if date_order is not None:
        check_choice("date_order", date_order, _DATE_ORDERS)
    readings, failures = [], []
    for order in [date_order] if date_order else _DATE_ORDERS:
        dates = [_dates(column, order, stated=bool(date_order)) for column in (start, end)]
        unread = pd.concat(
            [cells[read.isna()].dropna() for cells, read in zip((start, end), dates, strict=True)]
        )
        if unread.empty:
            readings.append((dates[1] - dates[0]) / pd.Timedelta(days=1))
        failures.append(unread)
    if not readings:
        unread = min(failures, key=len)
        raise InputError(
            f"Cannot read {name_some(unread.map(as_text))} ({name_rows(unread.index)}) as dates like the "
            f"others in {start.name!r} and {end.name!r}. Write every date as 2020-01-31, or format the cells "
            "as dates."
        )
    days = readings[0]
    if not days.equals(readings[-1]):
        raise InputError(
            f"The dates in {start.name!r} and {end.name!r} can be read day first or month first. "
            "Set date_order to 'dmy' or 'mdy'."
        )
    if (days < 0).any():
        raise InputError(
            f"{end.name!r} is before {start.name!r} for {name_rows(days.index[days < 0])}. Correct those "
            "dates."
        )
    return days


def _dates(column: pd.Series, order: str, *, stated: bool) -> pd.Series:
    """Read whole dates, without the time of day; NaT for anything else."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    cells = pd.Series([as_text(value) for value in distinct], dtype=object)

    def read(pattern: str, layout: str) -> pd.Series:
        found = cells.str.extract(rf"^({pattern})(?:$|[ T]\d\d?:)", expand=False)
        return pd.to_datetime(found.str.replace(r"[-./ ,]+", "/", regex=True), format=layout, errors="coerce")

    year_first = read(r"\d{4}[-./]\d\d?[-./]\d\d?", "%Y/%m/%d").fillna(read(r"\d{8}", "%Y%m%d"))
    year_last = read(r"\d\d?[-./]\d\d?[-./]\d{4}", _DATE_ORDERS[order])
    short = read(r"\d\d?[-./]\d\d?[-./]\d\d", _DATE_ORDERS[order].replace("Y", "y"))
    if short.notna().any() and not stated:
        raise InputError(
            f"Column {column.name!r} has dates with two-digit years, such as "
            f"{cells[short.notna()].iloc[0]!r}, whose order the data cannot settle. Set date_order to 'dmy' "
            "or 'mdy', or write them as 2020-01-31."
        )
    year_last = year_last.fillna(short)
    if year_first.dt.day.max() <= 12 < year_last.dt.day.min():
        raise InputError(
            f"Column {column.name!r} mixes two forms of date, as it does when a spreadsheet has swapped day "
            "and month wherever it could. Export the dates again from their source, as 2020-01-31."
        )
    worded = read(r"\d\d?[-. /]+[A-Za-z]{3,9}[-. /,]+\d\d(?:\d\d)?|[A-Za-z]{3,9}\.? \d\d?,? \d{4}", "mixed")
    return year_first.fillna(year_last).fillna(worded).take(codes).set_axis(column.index)
