"""From a table of patients to a checked cohort."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError, check_choice, name_some
from ..terms import AskedTerm, read_term
from . import screening, variables
from .joining import looks_like_id, read_markers, read_patients
from .outcomes import days_between, read_events, read_times
from .tables import Source, check_names_differ
from .variables import Names, expand, listed

MAX_PATIENTS = 1_000_000
MAX_VARIABLES = 100_000


def read_cohort(
    source: Source,
    *,
    time: str | None = None,
    event: str,
    clinical: Names = (),
    molecular: Names = (),
    id: str | None = None,
    event_value: object = None,
    start: str | None = None,
    end: str | None = None,
    date_order: str | None = None,
    categorical: Names = (),
    reference: Mapping[str, object] | None = None,
    split: Mapping[str, float | str] | None = None,
    terms: Mapping[str, AskedTerm] | None = None,
    strata: str | None = None,
    molecular_data: Source | None = None,
    sample_sheet: Source | None = None,
    sheet: str | None = None,
    missing: str = "drop",
    max_excluded: float = 0.3,
    time_unit: str | None = None,
) -> Cohort:
    """Read and check a table with one row for each patient.

    Parameters
    ----------
    source : path or DataFrame
        CSV, TSV, Excel or Parquet, gzipped or not, or a cBioPortal clinical file.
    time, event : str
        The columns with the time to the event or to censoring, and with which of the two it was.
    clinical, molecular : list of str
        The columns of each block, by name or by a pattern such as ``"p*"``.
    id : str, optional
        The column of patient ids. By default, one with a usual heading such as ``patient_id``.
    event_value : value or list, optional
        What `event` holds when the event happened. Needed unless the coding is plain, as 0/1 is.
    start, end : str, optional
        Two columns of dates, in place of `time`.
    date_order : {"dmy", "mdy"}, optional
        Needed if the dates could be read either way.
    categorical : list of str
        Variables whose numbers are codes. Text is always categorical.
    reference : dict, optional
        The level that the others are compared with, by variable; by default the first in sorted order.
    split : dict, optional
        ``{"age": 50}`` keeps ``age`` and adds ``age_group``, with levels up to 50 and over 50.
    terms : dict, optional
        How a numeric variable enters a model: "linear", "log" (of the value plus one, if any is zero),
        "rank", "spline", or a list of a restricted cubic spline's knots. Where none is given, `fit_cox` and
        its like take a straight line, and the verdicts use `sound_terms`.
    strata : str, optional
        The column with each patient's centre or study.
    molecular_data : path or DataFrame, optional
        A second table, with patients in rows or in columns, joined by id. `molecular` then chooses
        among its markers, and by default takes them all.
    sample_sheet : path or DataFrame, optional
        Links that table's ``SAMPLE_ID`` to ``PATIENT_ID``, as cBioPortal's sample file does.
    sheet : str, optional
        The sheet of `source`, if it is a workbook; by default the first.
    missing : {"drop", "impute"}
        Leave out patients with a gap, or keep the gap for each fit to fill from its training patients.
    max_excluded : float
        The largest share of patients that may be left out for missing values.
    time_unit : str, optional
        For labels. By default it is taken from a heading such as ``os_days``.

    Returns
    -------
    Cohort
        Its ``exclusions`` say who was left out, and its ``description`` how the columns were read.
    """
    check_choice("choice of missing", missing, ("drop", "impute"))
    if not (isinstance(max_excluded, int | float) and 0 <= max_excluded <= 1):
        raise InputError(f"max_excluded is a share from 0 to 1, not {max_excluded!r}.")
    if (time is None, start is None, end is None) not in ((False, True, True), (True, False, False)):
        raise InputError("Give either time, a column of durations, or both start and end, columns of dates.")
    outcome = [name for name in (time, start, end, event) if name is not None]
    roles = outcome + ([] if strata is None else [strata])
    if len(set(roles)) < len(roles):
        raise InputError(f"The time, the event and the strata need a column each, not {name_some(roles)}.")
    table = read_patients(source, id, {*roles, *listed(clinical), *listed(molecular)}, sheet)
    for name in roles:
        check_choice("column", name, table.columns)
    _check_size(len(table), MAX_PATIENTS, "patients")
    markers, exclusions = table, {}
    if molecular_data is not None:
        markers = read_markers(molecular_data, table, sample_sheet, max_excluded)
        exclusions["Not in the molecular file"] = len(table) - len(markers)
        table = table[table.index.isin(markers.index)]
        markers, molecular = markers.loc[table.index], listed(molecular, markers.columns) or "*"
    clinical, molecular = _blocks(clinical, molecular, table, markers, outcome, strata)
    for frame, names in ((table, [*roles, *clinical]), (markers, molecular)):
        check_names_differ(frame.columns[frame.columns.isin(names)])

    times = read_times(table[time]) if time else days_between(table[start], table[end], date_order)
    events, coding = read_events(table[event], event_value)
    if events.hasnans and events.min() == 1:
        raise InputError(
            f"Column {event!r} holds only events and blanks. If a blank means that there was no event, "
            "write 0 in those cells; if it means unknown, remove those rows."
        )
    if strata is not None and table[strata].nunique() > len(table) / 2:
        raise InputError(
            f"{strata!r} differs for most patients, so it cannot be the strata. Name a centre or study."
        )
    data = table[clinical + molecular] if markers is table else table[clinical].join(markers[molecular])
    data = variables.typed(data, expand(categorical, data.columns))
    empty = screening.empty_markers(data, molecular)
    gaps = {
        "Time or event missing": table[outcome].isna()
        if start
        else pd.DataFrame({time: times, event: events}).isna(),
        "Stratum missing": table[roles[len(outcome) :]].isna(),
        **screening.variable_gaps(data.drop(columns=empty) if empty else data, clinical, missing),
    }
    kept = screening.complete_cases(gaps, exclusions, max_excluded)
    if not kept.all():
        data, times, events = data.take(np.flatnonzero(kept)), times[kept], events[kept]
    if not events.any():
        raise InputError(
            f"No patient has an event in {event!r}, so there is nothing to model. Check the column."
        )
    if set_aside := screening.check_variables(data, molecular, times, events):
        data = data.drop(columns=set_aside)
    for name, cut in (split or {}).items():
        check_choice("variable to split", name, data.columns)
        if (group := f"{name}_group") in data:
            raise InputError(
                f"Splitting {name!r} makes {group!r}, which is a variable already. Keep only one."
            )
        data.insert(data.columns.get_loc(name) + 1, group, variables.split_at(data[name], cut))
        (clinical if name in clinical else molecular).append(group)
    variables.settle_levels(data, reference or {})
    for name in terms or {}:
        check_choice("variable for terms", name, data.columns)

    unit = re.search(r"day|week|month|year", time or "day", re.IGNORECASE)
    in_clinical = data.columns.isin(clinical)
    notes = [coding]
    if levelled := [(name, kind) for name, kind in data.dtypes.items() if kind.kind != "f"]:
        references = name_some((f"{name}={kind.categories[0]}" for name, kind in levelled), 20)
        notes.append(f"The reference levels are {references}.")
    if set_aside:
        notes.append(f"Constant, empty or duplicate markers were set aside: {name_some(set_aside)}.")
    return Cohort(
        data,
        times.to_numpy(),
        events.to_numpy(bool),
        clinical=tuple(data.columns[in_clinical]),
        molecular=tuple(data.columns[~in_clinical]),
        strata=None if strata is None else np.asarray(variables.as_levels(table[strata]))[kept],
        exclusions=pd.DataFrame(
            [row for row in exclusions.items() if row[1]], columns=["reason", "patients"]
        ),
        name="cohort" if isinstance(source, bytes | pd.DataFrame) else Path(source).name,
        description=" ".join(notes),
        time_unit=time_unit or (f"{unit[0].lower()}s" if unit else "time units"),
        terms={name: read_term(term, data[name]) for name, term in (terms or {}).items()},
    )


def _check_size(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"There are {count:,} {things} and the limit is {limit:,}. Choose fewer.")


def _blocks(
    clinical: Names,
    molecular: Names,
    table: pd.DataFrame,
    markers: pd.DataFrame,
    outcome: list[str],
    strata: str | None,
) -> tuple[list[str], list[str]]:
    """Find each block's columns. A pattern passes over ids, strata and what is named outright."""
    named = {*listed(clinical, table.columns), *listed(molecular, markers.columns)}
    ids = {table.index.name, strata}
    skip = named | ids | {name for frame in (table, markers) for name in frame if looks_like_id(name)}
    clinical = expand(clinical, table.columns, skip=skip)
    molecular = expand(molecular, markers.columns, skip=skip)
    chosen = clinical + molecular
    _check_size(len(chosen), MAX_VARIABLES, "variables")
    if not chosen:
        raise InputError("No variables were chosen. Name some columns as clinical or molecular.")
    if taken := [name for name in chosen if name in outcome or name in ids]:
        raise InputError(
            f"{name_some(taken)} cannot be a predictor, being the outcome, the id or the strata. "
            "Take it out of clinical and molecular, or narrow the pattern that matches it."
        )
    if suspects := [name for name in chosen if name not in named and variables.looks_like_outcome(name)]:
        raise InputError(
            f"A pattern matches {name_some(suspects)}, which looks like an outcome and would give the answer "
            "away. Narrow the pattern or, if it was known at the start, also list the column by name."
        )
    if both := sorted(set(clinical) & set(molecular)):
        raise InputError(f"{name_some(both)} is both clinical and molecular. Keep it in one block.")
    return clinical, molecular
