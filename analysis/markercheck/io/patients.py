"""From a table of patients to a checked cohort."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import pandas as pd

from ..cohort import Cohort
from ..errors import InputError, check_choice, name_some
from ..terms import AskedTerm
from . import screening, variables
from .disguise import check_no_outcome
from .markers import read_markers
from .missing_codes import Codes, check_none_left, without_codes
from .outcomes import OutcomeColumns
from .rows import Patients, read_records, renamed, select_patients
from .status import CENSORED, COMPETING, EVENT
from .tables import Source
from .variables import Blocks, Names, listed


def read_cohort(
    source: Source,
    *,
    time: Names = None,
    event: str | None = None,
    response: str | None = None,
    clinical: Names = (),
    molecular: Names = (),
    id: str | None = None,
    event_value: object = None,
    competing: str | None = None,
    competing_value: object = None,
    censored_value: object = None,
    censor_at: float | None = None,
    start: str | None = None,
    end: Names = None,
    date_order: str | None = None,
    where: Mapping[str, object] | None = None,
    missing_codes: Codes = None,
    rename: Mapping[str, str] | None = None,
    categorical: Names = (),
    merge: Mapping[str, object] | None = None,
    reference: Mapping[str, object] | None = None,
    split: Mapping[str, float | str] | None = None,
    terms: Mapping[str, AskedTerm] | None = None,
    strata: str | None = None,
    molecular_data: Source | None = None,
    sample_sheet: Source | None = None,
    sheet: str | None = None,
    missing: str = "drop",
    max_excluded: float = 0.3,
    trusted: Names = (),
    time_unit: str | None = None,
    for_fitting: bool = True,
) -> Cohort:
    """Read and check a table of patients. The rows of one patient count once, if they agree.

    Parameters
    ----------
    source : path or DataFrame
        Any table that `read_table` reads.
    time, event : str
        The columns with the time to the event or to censoring, and with which of the two it was. Of a list
        of times, each patient has the first that is filled.
    response : str
        The column with a yes/no outcome, in place of `time` and `event`.
    clinical, molecular : list of str
        The columns of each block, by name or by a pattern such as ``"p*"``.
    id : str, optional
        The column of patient ids. By default, one with a usual heading such as ``patient_id``, or one
        whose repeats the data show to be one patient's. ``"data row"`` says that each row is another person.
    event_value : value or list, optional
        What `event` holds when the event happened. Needed unless the coding is plain, as 0/1 is.
    competing_value, censored_value : value or list, optional
        What it holds for an event that forestalls this one, and for censoring (or, in a `response`, for no).
        Every value but one needs a role. "Unknown" and its like are a missing outcome.
    competing : str, optional
        A second status column, if the competing event has its own. `competing_value` then speaks of it, and
        `time` must run to whichever came first.
    censor_at : float, optional
        End everyone's follow-up at this time.
    start, end : str, optional
        Two columns of dates, in place of `time`. `end` may be a list, as `time` may.
    date_order : {"dmy", "mdy"}, optional
        Needed if the dates could be read either way.
    where : dict, optional
        The patients to analyse: ``{"stage": ["III", "IV"], "age": ">= 18", "centre": "!= Oslo"}``. A value
        may be a pattern, and ``"time"`` stands for the follow-up. The others are counted, but not towards
        `max_excluded`.
    missing_codes : list or dict, optional
        Values that mean missing: ``[999]``, or ``{"age": [999]}`` for one column.
    rename : dict, optional
        ``{"their heading": "our name"}``. Every other parameter uses the new names.
    categorical : list of str
        Variables whose numbers are codes. Text is always categorical.
    merge : dict, optional
        Levels to join: ``{"stage": ["I", "II"]}`` makes ``I or II``. A list of lists makes several groups.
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
    trusted : list of str
        Columns that are sound, though they look like the outcome in disguise or hold a value like 999.
    time_unit : str, optional
        For labels. By default it is taken from a heading such as ``os_days``.
    for_fitting : bool
        False for patients who only test a model. Their variables may be constant, and may lack any level.

    Returns
    -------
    Cohort
        Its ``exclusions`` say who was left out, and its ``description`` how the columns were read.
    """
    _check_settings(missing, max_excluded, {"where": where, "merge": merge, "rename": rename})
    if not (listed(clinical) or listed(molecular)) and molecular_data is None:
        raise InputError("No variables were chosen. Name some columns as clinical or molecular.")
    where, rename, trusted = where or {}, rename or {}, listed(trusted)
    roles = (time, start, end, event, competing, response, strata, clinical, molecular)
    named = {name for role in roles for name in listed(role)}
    adjusted = [*rename, *trusted, *(missing_codes if isinstance(missing_codes, Mapping) else ())]

    # Find the columns, and one row for each patient.
    table, id_column, headings = read_records(source, id, named, sheet, rename)
    durations, ends = listed(time, table.columns), listed(end, table.columns)
    outcome = OutcomeColumns(durations, start, ends, date_order, event, response, competing, censor_at)
    own_markers = molecular if molecular_data is None else ()
    blocks = variables.choose_blocks(table.columns, outcome.names, strata, id_column, clinical, own_markers)
    table = table.loc[:, ~table.columns.duplicated()]
    table = without_codes(table, missing_codes, [*blocks.names, *where], outcome.times)
    patients = select_patients(table, id_column, id, outcome, blocks, where, sample_sheet, strict=for_fitting)

    # Find their markers.
    markers, notes = patients.table[blocks.molecular], list[str]()
    if molecular_data is not None:
        spelt = [*listed(molecular), *listed(categorical), *(terms or ()), *(split or ()), *adjusted]
        markers, notes = read_markers(molecular_data, patients, spelt, max_excluded)
        headings, markers = [*headings, *markers], renamed(markers, rename)
        patients, markers = _join_markers(patients, markers, molecular, blocks, missing_codes)
    for name in adjusted:
        check_choice("column", name, headings if name in rename else [*headings, *rename.values(), *where])

    # Read the outcome, and give each variable its type.
    table = patients.table
    times = outcome.read_times(table)
    values = {EVENT: event_value, COMPETING: competing_value, CENSORED: censored_value}
    status = outcome.read_status(table, times, values, trusted)
    data = variables.with_merged(table[blocks.clinical].join(markers), merge or {}, strict=for_fitting)
    centres = variables.as_strata(data.pop(strata)) if strata else None
    data = variables.typed(data, categorical)

    # Leave out the patients with gaps.
    gaps = outcome.gaps(table, times, status) | {"Stratum missing": table[[strata] if strata else []].isna()}
    gaps |= screening.variable_gaps(data, list(markers), missing)
    kept, exclusions = screening.complete_cases(gaps, patients.exclusions, max_excluded)
    table, data, times, endings = table[kept], data[kept], times[kept], status.roles[kept]
    follow_up, ending = outcome.censored(times, endings)

    # Refuse variables that would mislead.
    doubted = data.drop(columns=trusted, errors="ignore")
    check_none_left(doubted)
    check_none_left(table[outcome.times].drop(columns=trusted, errors="ignore"))
    check_no_outcome(doubted, times, endings, table.drop(columns=outcome.names), yes_no=outcome.yes_no)
    set_aside = screening.useless_variables(data, list(markers)) if for_fitting else []

    data = variables.with_groups(data.drop(columns=set_aside), split or {})
    data = variables.with_references(data, reference or {})
    groups = [f"{name}_group" for name in split or {} if name in blocks.clinical]
    in_clinical = data.columns.isin(blocks.clinical + groups)
    return Cohort(
        data,
        follow_up,
        ending == EVENT,
        clinical=tuple(data.columns[in_clinical]),
        molecular=tuple(data.columns[~in_clinical]),
        strata=None if centres is None else centres[kept],
        strata_name=strata or "strata",
        exclusions=exclusions,
        name=Path(source).name if isinstance(source, str | PathLike) else "cohort",
        description=" ".join([outcome.describe(status), *_notes(data, set_aside), *notes]),
        outcome="response" if outcome.yes_no else "survival",
        time_unit=time_unit or outcome.unit,
        terms=terms or {},
        event_coding={key: role == EVENT for key, (_, role) in status.values.items()},
        competing=ending == COMPETING if (status.roles == COMPETING).any() else None,
        yes_no=outcome.yes_no,
    )


def _check_settings(missing: str, max_excluded: float, dicts: Mapping[str, object]) -> None:
    """Refuse settings that no table could suit."""
    check_choice("choice of missing", missing, ("drop", "impute"))
    if not (isinstance(max_excluded, int | float) and 0 <= max_excluded <= 1):
        raise InputError(f"max_excluded is a share from 0 to 1, not {max_excluded!r}.")
    for name, pairs in dicts.items():
        if pairs and not isinstance(pairs, Mapping):
            raise InputError(f"{name} must be a dict, with a column's name as each key, not {pairs!r}.")


def _join_markers(
    patients: Patients, markers: pd.DataFrame, molecular: Names, blocks: Blocks, codes: Codes
) -> tuple[Patients, pd.DataFrame]:
    """Choose among the markers of a second file, and leave out the patients who are not in it."""
    ids, asked = patients.table.index, listed(molecular, markers.columns) or "*"
    chosen = variables.choose(asked, markers.columns, blocks.clinical, blocks.outcome, [ids.name])
    variables.check_blocks(blocks.clinical, chosen)
    patients = patients.without({"Not in the molecular file": ~ids.isin(markers.index)})
    return patients, without_codes(markers[chosen], codes, chosen)


def _notes(data: pd.DataFrame, set_aside: list[str]) -> list[str]:
    notes = []
    factors = data.select_dtypes("category")
    if references := [f"{name}={column.cat.categories[0]}" for name, column in factors.items()]:
        notes.append(f"The reference levels are {name_some(references, 20)}.")
    if set_aside:
        notes.append(f"Constant, empty or duplicate markers were set aside: {name_some(set_aside)}.")
    return notes
