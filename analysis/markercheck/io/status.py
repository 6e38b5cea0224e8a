"""Give each value of a status column its role: the event, a competing event, censoring or unknown."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError, StatusError, name_some
from ..levels import level_key
from .cells import as_text
from .variables import values_in

CENSORED, EVENT, COMPETING = 0, 1, 2
_PARAMETERS = {EVENT: "event_value", COMPETING: "competing_value", CENSORED: "censored_value"}

_YES = r"1|true|t|yes|y"
# Words in one pattern mean the same; words from two patterns are two kinds of event.
_EVENTS = (
    rf"{_YES}|event",
    r"dead|deceased|died|death",
    r"progress(ed|ion)|relapsed?|recurre(d|nce)|recurred/progressed",
    r"respon(se|der|ded)",
    r"1:.+",
)
_NO_EVENT = (
    r"0|false|f|no|n|alive|living|censored|0:.+|disease.?free|lost( to follow.?up)?"
    r"|no (event|progression|relapse|recurrence|response)|non.?responder"
)
_UNKNOWN = (
    r"(\d+\W+)?\W*(status )?(unk(nown)?|missing|indeterminate|pending|no data|ne|n[./][ade]"
    r"|(not |un|in|non.?)(known|reported|recorded|available|applicable|assess(ed|able)|evalua(ted|ble)"
    r"|specified|stated|documented|determined|done|collected|allowed to collect))( status)?\W*|[-–—?]*"
)
# Under such a heading, 1 may mean that there was no event.
_REVERSIBLE = r"cens|cnsr|alive|living|free$|surviv(al|ed|or|ing)?$"
# Under such a one, it can only mean the event.
_TELLING = r"(?i)((?!not?[\W_])[a-z]+[\W_])?(event|died|dead|death|deceased|relapse|recurrence|progression)"

# By the kind of column.
_ADVICE = {
    "status": "Give every value but one a role: event_value, competing_value if it forestalls the event, as "
    "death does relapse, censored_value if follow-up merely ended, or missing_codes if it means unknown.",
    "response": "Give every value but one a role: event_value, censored_value if it means no, or "
    "missing_codes if it means unknown.",
    "competing": "List as competing_value all that mean yes, and as missing_codes any that means unknown.",
}


@dataclass(frozen=True)
class Status:
    """A status column as read: each patient's role or NaN, and each known value's spelling and role."""

    roles: pd.Series
    values: dict[str, tuple[str, int]]
    guessed: bool  # A bare 1 or yes was taken for the event, and neither the user nor the heading said so.

    def spelt(self, role: int) -> str:
        """Quote the values that have this role."""
        return name_some(spelling for spelling, its_role in self.values.values() if its_role == role)


def read_status(
    column: pd.Series, given: dict[int, object], *, yes_no: bool = False, sought: int = EVENT
) -> Status:
    """Read a status or a response. `given` holds, by role, the values that the user has named.

    `sought` is the role of a plain "yes" or "dead", which in a column of competing events is `COMPETING`.
    """
    codes, values = pd.factorize(column, sort=True)
    keys = [level_key(value) for value in values]
    spellings = {key: as_text(value) for key, value in zip(keys, values, strict=True)}
    roles = _named_roles(str(column.name), spellings, given)
    named = bool(roles)
    rest = [key for key in spellings if key not in roles and not is_unknown(key)]
    if sought not in roles.values():
        roles |= dict.fromkeys(_plain_events(str(column.name), rest, roles, yes_no), sought)
    rest = [key for key in rest if key not in roles]
    if rest and (doubt := _doubt(rest, roles, spellings, yes_no, sought)):
        raise StatusError(f"Column {column.name!r} holds {name_some(spellings.values(), 8)}. {doubt}")
    roles |= dict.fromkeys(rest, CENSORED)
    read = pd.Series(np.array([*(roles.get(key, np.nan) for key in keys), np.nan])[codes], column.index)
    if column.hasnans and set(roles.values()) == {sought}:
        raise InputError(
            f"Column {column.name!r} holds only events and blanks. If a blank means that there was no event, "
            "write 0 in those cells; if it means unknown, leave those rows out with where."
        )
    bare = any(re.fullmatch(_YES, key) for key in roles)
    guessed = bare and not named and not re.fullmatch(_TELLING, str(column.name))
    known = {key: (spellings[key], roles[key]) for key in spellings if key in roles}
    return Status(read.rename(column.name), known, guessed)


def is_unknown(value: object) -> bool:
    """Tell whether a status says that nobody knows the outcome."""
    return bool(re.fullmatch(_UNKNOWN, level_key(value).replace("_", " ")))


def _named_roles(name: str, spellings: dict[str, str], given: dict[int, object]) -> dict[str, int]:
    roles: dict[str, int] = {}
    for role, values in given.items():
        for value in values_in(values):
            if (key := level_key(value)) not in spellings:
                raise StatusError(
                    f"{_PARAMETERS[role]} is {value!r}, but column {name!r} holds only "
                    f"{name_some(spellings.values(), 8)}. Choose among those."
                )
            if roles.setdefault(key, role) != role:
                raise StatusError(f"{value!r} is both {_PARAMETERS[roles[key]]} and {_PARAMETERS[role]}.")
    return roles


def _plain_events(name: str, rest: list[str], roles: dict[str, int], yes_no: bool) -> list[str]:
    """Find the event among the values with no role, if their words or the other roles settle it."""
    if len(rest) == 1 and CENSORED in roles.values():
        return rest
    kinds = [found for words in _EVENTS if (found := [key for key in rest if re.fullmatch(words, key)])]
    if len(kinds) != 1 or not all(key in kinds[0] or re.fullmatch(_NO_EVENT, key) for key in rest):
        return []
    reversible = re.search(_REVERSIBLE, name, re.IGNORECASE) and re.fullmatch(_YES, kinds[0][0])
    return [] if reversible and not yes_no else kinds[0]


def _doubt(
    rest: list[str], roles: dict[str, int], spellings: dict[str, str], yes_no: bool, sought: int
) -> str:
    """Say what must be settled before the values with no role can count as censoring, if anything."""
    events, parameter = [key for key, role in roles.items() if role == sought], _PARAMETERS[sought]
    unclear = [key for key in rest if not re.fullmatch(_NO_EVENT, key)]
    advice = _ADVICE["response" if yes_no else "competing" if sought == COMPETING else "status"]
    if not events and (unclear or len(rest) > 1):
        question = f"Which of them means {'yes' if yes_no else 'that the event happened'}?"
        return f"{question} {advice if len(rest) > 2 else f'Give it as {parameter}.'}"
    if twins := [spellings[key] for key in rest if _respells(key, events)]:
        return (
            f"It has {name_some(twins)}, which looks like another spelling of the event. Add it to "
            f"{parameter} or, if it means something else, to censored_value."
        )
    # Once the plain word for censoring has been named, what is left over is likely to be something else.
    named_plain = any(re.fullmatch(_NO_EVENT, key) for key, role in roles.items() if role == CENSORED)
    if unclear and (len(rest) > 1 or (named_plain and not yes_no)):
        return f"What does {name_some(spellings[key] for key in unclear)} mean? {advice}"
    return ""


def _respells(key: str, events: list[str]) -> bool:
    same_kind = (pattern for pattern in _EVENTS if re.fullmatch(pattern, key))
    return any(
        re.fullmatch(pattern, event) and event[0] == key[0] for pattern in same_kind for event in events
    )
