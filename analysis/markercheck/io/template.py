"""Draft a parameter file from a look at a table. It quotes headings and codes, never a patient's cells."""

import os
import re
from pathlib import Path

import pandas as pd
import yaml

from ..errors import InputError
from .cells import as_text, is_number
from .joining import ID_WORD, guess_id, looks_like_id
from .repeats import DATE
from .status import is_unknown, read_status
from .tables import check_names_differ, read_table
from .variables import MAX_LEVELS, expand, looks_like_outcome

_TIME = re.compile(r"time|day|week|month|year|follow|surv|duration", re.I)
_EVENT = re.compile(r"^(fu|surv|os|[pdr]fs|.)?[\W_]?stat(us)?$|event|cens|^recur$", re.I)
# Headings that can hardly mean anything else, as pack_years and er_status can.
_PLAIN = re.compile(r"(fu|surv|os|[pdr]fs)?[\W_]?(time|days|weeks|months|years|stat(us)?)", re.I)
_CLINICAL = re.compile(
    r"(^|[\W_])(age|sex|stage|grade|size|weight|bmi|ecog|nodes?|tnm|histology|regimen)([\W_]|$)", re.I
)
_RESPONSE = re.compile(r"respon|(^|[\W_])pcr([\W_]|$)|remission|resistan", re.I)
_DEATH = re.compile(r"death|dead|died|vital", re.I)
_COLUMNS_LISTED = 60

_OPTIONS = """\
# Remove the # before any of these that you need.
# where: {stage: [III, IV], age: ">= 18"}  # the patients to analyse
# censor_at: 1826             # end everyone's follow-up at this time
# response: pcr               # a yes/no outcome, in place of time and event
# date_order: dmy             # or mdy, if the dates can be read either way
# missing_codes: [999]        # values that mean missing
# categorical: [stage]        # variables whose numbers are codes
# reference: {stage: III}     # the level that the others are compared with
# merge: {stage: [I, II]}     # join rare levels
# split: {age: 50}            # also use a numeric variable as two groups
# labels: {died: death}       # the report's words for your headings
# strata: centre              # each centre or study has its own baseline risk
# molecular_data: markers.csv # markers in a second file, joined by id
# sample_sheet: samples.txt   # links that file's SAMPLE_ID to PATIENT_ID
# missing: impute             # by default, patients with a gap are left out
# max_excluded: 0.3           # the run stops if gaps cost more than this share of patients"""


def parameter_template(path: str | os.PathLike[str]) -> str:
    """Return YAML for the added-value notebook, to save beside the table. Unclear roles are left blank."""
    table = read_table(path, text=looks_like_id, repeated_names=True)
    distinct = table.nunique()
    numeric = list(table.select_dtypes("number"))
    # In a matrix or a file with no header, the headings are themselves ids or values.
    matrix = re.match(r"hugo_symbol|composite.element|gene|probe|id_ref", table.columns[0], re.I)
    if matrix or not distinct.between(1, 5).any() or any(map(is_number, table.columns[:5])):
        raise InputError(
            f"{Path(path).name} does not look like a table of patients, with headings, one row for each "
            "patient and a column for the event. Give that table; a matrix of markers goes in molecular_data."
        )
    check_names_differ(table.columns)
    dates = [name for name in table if _holds_dates(table[name], name)]
    ids = [name for name in table if looks_like_id(name) or _numbers_patients(table[name], name)]
    rest = table.columns.drop([*dates, *ids])
    many = [name for name in rest if name in numeric and distinct[name] > 5]
    times = [name for name in many if _TIME.search(name) and not _CLINICAL.search(name)]
    few = [name for name in rest if 1 <= distinct[name] <= 5]
    events = [name for name in few if looks_like_outcome(name) or _EVENT.search(name)]
    responses = [name for name in few if _RESPONSE.search(name)]
    usable = [name for name in rest.drop([*times, *events, *responses]) if not looks_like_outcome(name)]
    levels = min(MAX_LEVELS, len(table) // 4)
    usable = [name for name in usable if distinct[name] > 1 and (name in numeric or distinct[name] <= levels)]
    clinical = [name for name in usable if "marker" not in name.lower()]
    markers = [name for name in usable if not _CLINICAL.search(name)]
    placed = not set(clinical) & set(markers)  # Only the user knows the block of a column such as pgr.
    patient = guess_id(table.columns)
    if times or dates[1:]:
        outcome = _timed_outcome(table, times, dates, events, few)
    else:
        outcome = _response(table, responses + events, few)
    lines = [
        "# Parameters for: markercheck run added-value --params THIS_FILE --out FOLDER",
        "# The roles are guesses from the headings. Check each one, and fill in any that is blank.",
        f"data: {_quoted(Path(path).name)}",
        f"id: {_quoted(patient)}" if patient else "# id: patient_id",
        *outcome,
        "\n# What the clinic knew at the start. Leave out anything recorded later, such as response.",
        _role("clinical", clinical, placed),
        "\n# The measurements whose added value is in question: names, or patterns such as 'p*'.",
        _role("molecular", _shortened(markers, table.columns), placed) + "\n",
        _OPTIONS,
        f"\n# The table has {len(table):,} rows and {table.shape[1]:,} columns, beginning with:",
    ]
    for name, gaps in table.iloc[:, :_COLUMNS_LISTED].isna().sum().items():
        kind = "dates" if name in dates else "numbers" if name in numeric else "text"
        lines.append(f"#   {_quoted(name)}: {kind}, {distinct[name]} different, {gaps} missing")
    return "\n".join(lines) + "\n"


def _timed_outcome(
    table: pd.DataFrame, times: list[str], dates: list[str], events: list[str], few: list[str]
) -> list[str]:
    """Draft the lines for a time to an event."""
    lines = [
        "\n# The time to the event or to censoring (or two dates, start and end), and which of them it was.",
        "# If the dead and the living have their times in two columns, list both.",
    ]
    deaths = [name for name in events if _DEATH.search(name)]
    lines += [_role("time", times, _is_plain(times))] if times else []
    lines += [("# " if times else "") + _role(end, dates, False) for end in ("start", "end") if dates[1:]]
    lines += [_role("event", events or few, _is_plain(events))]
    if len(events) == 1:
        lines += _roles_of_values(table[events[0]], yes_no=False)
    elif deaths and len(deaths) < len(events):
        lines += [
            "# Unless the event is or includes death, death forestalls it. Then remove the next line's #.",
            f"# competing: {_quoted(deaths[0])}",
        ]
    return lines


def _response(table: pd.DataFrame, likely: list[str], few: list[str]) -> list[str]:
    """Draft the lines for a table with no follow-up."""
    sure = len(likely) == 1 and bool(_RESPONSE.search(likely[0]))
    return [
        "\n# A yes/no outcome. If the table does have follow-up, give time and event in its place.",
        _role("response", list(dict.fromkeys(likely)) or few, sure),
        *(_roles_of_values(table[likely[0]], yes_no=True) if sure else []),
    ]


def _roles_of_values(column: pd.Series, *, yes_no: bool) -> list[str]:
    """Ask for the role of each value, unless the coding is plain."""
    try:
        read_status(column, {}, yes_no=yes_no)
    except InputError:
        values = sorted(as_text(value) for value in column.dropna().unique() if not is_unknown(value))
        others = ["censored_value"] if yes_no else ["competing_value", "censored_value"]
        return [_role(name, values, False) for name in ["event_value", *others * (len(values) > 2)]]
    return []


def _role(name: str, candidates: list[str], sure: bool) -> str:
    """Fill in a role, or leave it blank with the mark that stops `markercheck run`."""
    if not (sure and candidates):
        return f"{name}:  # FILL IN from {_quoted(candidates) if candidates else 'the columns listed below'}"
    return f"{name}: {_quoted(candidates if name in ('clinical', 'molecular') else candidates[0])}"


def _is_plain(names: list[str]) -> bool:
    return len(names) == 1 and bool(looks_like_outcome(names[0]) or _PLAIN.fullmatch(names[0]))


def _holds_dates(column: pd.Series, name: str) -> bool:
    headed = re.search(r"(^|[\W_])(date|dt|dob)([\W_]|$)", name, re.I)
    return bool(headed or (column.dtype.kind in "OM" and column.dropna().astype(str).str.match(DATE).any()))


def _numbers_patients(column: pd.Series, name: str) -> bool:
    """Tell a column of different whole numbers that rise down the table or are headed like ``Study No``."""
    whole = column.dtype.kind in "fiu" and column.is_unique and not (column % 1).any()
    return whole and not _TIME.search(name) and bool(ID_WORD.search(name) or column.is_monotonic_increasing)


def _shortened(markers: list[str], columns: pd.Index) -> list[str]:
    """Use a pattern if one matches the markers and nothing else."""
    pattern = re.split(r"[\d*?\[]|(?<=_)", markers[0] if markers else "")[0] + "*"
    return [pattern] if markers[3:] and expand([pattern], columns) == markers else markers


def _quoted(value: object) -> str:
    """Write YAML on one line, quoted so that a heading such as 007 or no stays text."""
    return yaml.safe_dump(
        value, default_style='"', default_flow_style=True, allow_unicode=True, width=1e9
    ).strip()
