"""The package's errors, and the wording they share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something in the data or the settings that the user can mend."""


class MissingDataError(InputError):
    """A catalogue file is not on this computer and could not be downloaded."""


class UnknownColumnError(InputError):
    """A table lacks a column that was asked for."""


class StatusError(InputError):
    """The roles of a status column's values are unclear, or do not fit it."""


class BuildError(RuntimeError):
    """A notebook or a page failed, through no mistake in the user's data."""


def name_some(items: Iterable[object], limit: int = 5) -> str:
    """Quote the first few different items and count the rest."""
    names = list(dict.fromkeys(repr(str(item)) for item in items))
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def unknown_name(kind: str, name: object, known: Iterable[object]) -> InputError:
    """Make the error for a misspelt name, suggesting the nearest known one."""
    spellings = {str(option).casefold(): str(option) for option in known}
    nearest = get_close_matches(str(name).casefold(), spellings, n=1)
    hint = (
        f"Did you mean {spellings[nearest[0]]!r}?"
        if nearest
        else f"Choose from {name_some(spellings.values(), 12)}."
    )
    error = UnknownColumnError if kind == "column" else InputError
    return error(f"There is no {kind} {str(name)!r}. {hint}")


def check_choice(kind: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in choices:
        raise unknown_name(kind, value, choices)


def check_count(name: str, value: object, lowest: int, highest: int) -> None:
    """Refuse anything but a whole number in the range."""
    whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not (whole and lowest <= value <= highest):  # type: ignore[operator]
        raise InputError(f"{name} must be a whole number from {lowest:,} to {highest:,}, not {value!r}.")
