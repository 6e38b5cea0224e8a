"""Read who had the event, and when."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from ..errors import InputError, StatusError, name_some
from ..times import DAYS_IN
from .cells import name_rows, numbers
from .dates import days_between
from .status import CENSORED, COMPETING, EVENT, Status, read_status

_FOLLOW_UP = r"follow|last|contact|seen|cens|death|died|(^|[\W_])l?fu([\W_]|$)"


class OutcomeColumns:
    """Where the outcome is. `times` are durations or, after a `start`, dates; a response has none."""

    def __init__(
        self,
        times: list[str],
        start: str | None,
        ends: list[str],
        date_order: str | None,
        event: str | None,
        response: str | None,
        competing: str | None,
        censor_at: float | None,
    ) -> None:
        if response and (times or start or ends or event or competing or censor_at):
            raise InputError(
                "response is a yes/no outcome, so it takes no time, dates, event, competing or censor_at."
            )
        if not (status := response or event):
            raise InputError(
                "Set event to the column that says who had the event, or response to a yes/no one."
            )
        if event and not (bool(start) == bool(ends) != bool(times)):
            raise InputError(
                "Give either time, a column of durations, or both start and end, columns of dates. "
                "For a yes/no outcome, give response in place of event."
            )
        if censor_at is not None and not (pd.api.types.is_number(censor_at) and censor_at > 0):
            raise InputError(f"censor_at is a time above zero, not {censor_at!r}.")
        self.start, self.times, self.date_order = start, times or ends, date_order
        self.status, self.competing, self.censor_at = status, competing, censor_at
        self.yes_no = bool(response)
        self.names = [name for name in (start, *self.times, status, competing) if name]
        unit = re.search("|".join(DAYS_IN), "day" if start else " ".join(times), re.IGNORECASE)
        self.unit = f"{unit[0].lower()}s" if unit else "time units"

    def read_times(self, table: pd.DataFrame) -> pd.Series:
        """Return each patient's follow-up, from the first of its columns that is filled."""
        if self.yes_no:
            return pd.Series(1.0, table.index)
        if self.start:
            ends = _first_filled(table[self.times].astype(object))
            return days_between(table[self.start], ends, self.date_order).rename(ends.name)
        return _first_filled(pd.DataFrame({name: _durations(table[name]) for name in self.times}))

    def read_status(
        self, table: pd.DataFrame, times: pd.Series, given: dict[int, object], trusted: Collection[str]
    ) -> Status:
        """Read the status, and refuse one that does not go with the times."""
        if self.yes_no and given[COMPETING] is not None:
            raise InputError("A yes/no outcome has no follow-up, so it takes no competing_value.")
        own = given | {COMPETING: None} if self.competing else given
        status = read_status(table[self.status], own, yes_no=self.yes_no)
        if (times < 0).any():
            fault = f"is before {self.start!r}" if self.start else "is negative"
            raise InputError(
                f"{times.name!r} {fault} for {name_rows(times.index[times < 0])}. Correct that, or leave "
                "those patients out by setting where to {time: '>= 0'}."
            )
        if not self.yes_no and not set(self.times) & set(trusted):
            self._check_both_have_times(table, times, status)
            self._check_order(table, status)
        if self.competing:
            # The second column says which of the patients without the event had a competing one.
            second = read_status(table[self.competing], {COMPETING: given[COMPETING]}, sought=COMPETING)
            return replace(status, roles=status.roles.mask(status.roles == CENSORED, second.roles))
        if status.guessed and not self.yes_no:
            _check_direction(times, status)
        return status

    def gaps(self, table: pd.DataFrame, times: pd.Series, status: Status) -> dict[str, pd.DataFrame]:
        """Mark, by column, who has no outcome."""
        if self.yes_no:
            return {"Response missing": status.roles.isna().to_frame()}
        blank = {self.start: table[self.start].isna()} if self.start else {}
        blank[times.name] = table[self.times].isna().all(axis=1) if self.start else times.isna()
        return {"Time or event missing": pd.DataFrame({**blank, self.status: status.roles.isna()})}

    def censored(self, times: pd.Series, roles: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """End follow-up at `censor_at`, where an event still counts. Refuse to leave nothing to model."""
        events, limit = roles == EVENT, self.censor_at or np.inf
        if not events.any() or (self.yes_no and events.all()):
            raise InputError(
                f"{'Every' if events.all() else 'No'} patient has an event in {self.status!r}, so there is "
                "nothing to model. Check the column."
            )
        if not (first := times[events].min()) <= limit:
            raise InputError(
                f"censor_at is {limit:g}, before the first event ({first:g}). Give it in the times' unit."
            )
        return times.clip(upper=limit).to_numpy(), roles.mask(times > limit, CENSORED).to_numpy()

    def describe(self, status: Status) -> str:
        """Say how the outcome was read."""
        name = self.status
        events, competing, censored = map(status.spelt, (EVENT, COMPETING, CENSORED))
        if self.yes_no:
            return f"In {name!r}, {events} is yes and {censored} is no."
        rival = f", {competing} is a competing event" if competing else ""
        ending = f" Follow-up is censored at {self.censor_at:g}." if self.censor_at else ""
        if self.competing:
            rival = f"without it, {self.competing!r} is a competing event"
            return f"In {name!r}, {events} is the event; {rival}.{ending}"
        return f"In {name!r}, {events} is the event{rival} and {censored or 'nothing'} is censoring.{ending}"

    def _check_both_have_times(self, table: pd.DataFrame, times: pd.Series, status: Status) -> None:
        """Refuse times that are missing mostly for one status, as they are when each has its own column."""
        for role in (CENSORED, EVENT, COMPETING):
            theirs = times[status.roles == role].isna()
            others = times[status.roles.notna() & (status.roles != role)].isna()
            if theirs.sum() < 3 or not theirs.mean() - others.mean() > 0.4:
                continue
            # The other column is filled where this one is blank, and either headed so or else blank in turn.
            filled = table.drop(columns=self.names).notna().groupby(times.isna()).mean()
            found = [
                name
                for name in filled.columns[filled.loc[True] > 0.5]
                if re.search(_FOLLOW_UP, name, re.IGNORECASE) or filled[name].min() < 0.2
            ]
            other = found[0] if len(found) == 1 else "THAT_COLUMN"
            both = [other, *self.times] if role == EVENT else [*self.times, other]
            raise InputError(
                f"{times.name!r} is missing for {theirs.sum()} of the {len(theirs)} patients whose "
                f"{self.status!r} is {status.spelt(role)}, and leaving them out would bias every result. If "
                f"another column has their time{f', such as {name_some(found)}' * bool(found)}, set "
                f"{'end' if self.start else 'time'} to [{', '.join(both)}]: the first that is filled is "
                f"used. If none has, add their follow-up to the table. (To go without them all the same, "
                f"list {self.times[0]!r} under trusted.)"
            )

    def _check_order(self, table: pd.DataFrame, status: Status) -> None:
        """Refuse a list in which the last visit would hide the time of the event."""
        filled = table[self.times].notna()
        of_events = [name for name in self.times if not filled[name][status.roles == CENSORED].any()]
        if of_events and self.times[0] not in of_events:
            first, later = table[self.times[0]], table[of_events[0]]
            if (first.notna() & later.notna() & (first.astype(object) != later.astype(object))).any():
                raise InputError(
                    f"Only patients with an event have {later.name!r}, but for some of them {first.name!r} "
                    f"would be used, being listed first. Put {later.name!r} first."
                )


def _first_filled(columns: pd.DataFrame) -> pd.Series:
    first = reduce(lambda one, other: one.where(one.notna(), other), (columns[name] for name in columns))
    return first.rename(" or ".join(columns))


def _durations(column: pd.Series) -> pd.Series:
    """Return durations as floats, in days if they are time differences."""
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    remedy = " For dates, give start and end in place of time; for a word that means missing, missing_codes."
    return numbers(column, remedy)


def _check_direction(times: pd.Series, status: Status) -> None:
    """Question a 1 that goes with clearly longer follow-up, as being alive does."""
    known = times.notna() & status.roles.notna()
    ranks, events = times[known].rank(), status.roles[known] == EVENT
    pairs = events.sum() * (~events).sum()
    # Mann and Whitney's share of pairs in which the event is the later, less a half, and its standard error.
    later = (ranks[events].mean() - ranks[~events].mean()) / max(len(ranks), 1)
    if pairs and later > 0.1 and later > 2.5 * np.sqrt((len(ranks) + 1) / 12 / pairs):
        raise StatusError(
            f"Patients whose {status.roles.name!r} is {status.spelt(EVENT)} were followed longer than those "
            f"with {status.spelt(CENSORED)}, as survivors are. Which of them means that the event happened? "
            "Give it as event_value."
        )
