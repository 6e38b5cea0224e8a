"""From a table of patients to a checked cohort."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError, check_choice, name_some
from ..exclusions import leave_out
from ..terms import AskedTerm
from . import screening, variables
from .joining import read_patients
from .markers import read_markers
from .outcomes import days_between, read_events, read_times
from .tables import Source, check_names_differ
from .variables import Names, expand, listed

MAX_PATIENTS = 1_000_000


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
    _check_policy(missing, max_excluded)
    outcome = _outcome_columns(time, start, end, event)
    stratum = [] if strata is None else [strata]
    table = markers = _read_roles(
        source, outcome + stratum, {*listed(clinical), *listed(molecular)}, id, sheet
    )
    if molecular_data is not None:
        markers = read_markers(molecular_data, table, sample_sheet, max_excluded)
        molecular = listed(molecular, markers.columns) or "*"
    joined, exclusions = leave_out(
        len(table), {"Not in the molecular file": ~table.index.isin(markers.index)}
    )
    table = table[joined]

    clinical, molecular = variables.choose_blocks(clinical, molecular, table, markers, outcome, strata)
    times = read_times(table[time]) if time else days_between(table[start], table[end], date_order)
    events, coding, coding_in_words = read_events(table[event], event_value)
    centres = None if strata is None else _read_strata(table[strata])
    data = table[clinical].join(markers[molecular])
    data = variables.typed(data, set(expand(categorical, data.columns)))

    gaps = {
        "Time or event missing": (table[outcome] if start else pd.concat([times, events], axis=1)).isna(),
        "Stratum missing": table[stratum].isna(),
        **screening.variable_gaps(data, molecular, missing),
    }
    kept, exclusions = screening.complete_cases(gaps, exclusions, max_excluded)
    data, times, events = data[kept], times[kept], events[kept]
    set_aside = screening.check_variables(data, molecular, times, events)

    data = variables.with_groups(data.drop(columns=set_aside), split or {})
    data = variables.with_references(data, reference or {})
    in_clinical = data.columns.isin(
        [*clinical, *(f"{name}_group" for name in split or {} if name in clinical)]
    )
    return Cohort(
        data,
        times.to_numpy(),
        events.to_numpy(bool),
        clinical=tuple(data.columns[in_clinical]),
        molecular=tuple(data.columns[~in_clinical]),
        strata=None if centres is None else centres[kept],
        exclusions=exclusions,
        name="cohort" if isinstance(source, bytes | pd.DataFrame) else Path(source).name,
        description=_describe(coding_in_words, data, set_aside),
        time_unit=time_unit or _time_unit(time),
        terms=terms or {},
        event_coding=coding,
    )


def _check_policy(missing: str, max_excluded: float) -> None:
    check_choice("choice of missing", missing, ("drop", "impute"))
    if not (isinstance(max_excluded, int | float) and 0 <= max_excluded <= 1):
        raise InputError(f"max_excluded is a share from 0 to 1, not {max_excluded!r}.")


def _outcome_columns(time: str | None, start: str | None, end: str | None, event: str) -> list[str]:
    if time is not None and start is None and end is None:
        return [time, event]
    if time is None and start is not None and end is not None:
        return [start, end, event]
    raise InputError("Give either time, a column of durations, or both start and end, columns of dates.")


def _read_roles(
    source: Source, roles: list[str], named: set[str], id: str | None, sheet: str | None
) -> pd.DataFrame:
    """Read the patients' table, and check that it has one column for each role."""
    if len(set(roles)) < len(roles):
        raise InputError(f"The time, the event and the strata need a column each, not {name_some(roles)}.")
    table = read_patients(source, id, named.union(roles), sheet)
    for name in roles:
        check_choice("column", name, table.columns)
    check_names_differ(table.columns[table.columns.isin(roles)])
    variables.check_size(len(table), MAX_PATIENTS, "patients")
    return table


def _read_strata(column: pd.Series) -> np.ndarray:
    if column.nunique() > len(column) / 2:
        raise InputError(
            f"{column.name!r} differs for most patients, so it cannot be the strata. Name a centre or study."
        )
    return np.asarray(variables.as_levels(column))


def _time_unit(heading: str | None) -> str:
    unit = re.search(r"day|week|month|year", heading or "day", re.IGNORECASE)
    return f"{unit[0].lower()}s" if unit else "time units"


def _describe(coding: str, data: pd.DataFrame, set_aside: list[str]) -> str:
    notes = [coding]
    if references := [
        f"{name}={kind.categories[0]}" for name, kind in data.dtypes.items() if kind.kind != "f"
    ]:
        notes.append(f"The reference levels are {name_some(references, 20)}.")
    if set_aside:
        notes.append(f"Constant, empty or duplicate markers were set aside: {name_some(set_aside)}.")
    return " ".join(notes)
