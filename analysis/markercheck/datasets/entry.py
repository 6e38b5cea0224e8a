"""One line of the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Entry:
    """A public cohort and the way to load it.

    Attributes
    ----------
    name : str
        What `load_cohort` calls it.
    kind : str
        ``"survival"`` or ``"expression"``.
    summary, credit : str
        What the cohort is, and who collected it.
    files : tuple of str
        The files of data/sources.yml that it needs; none if it is installed.
    load : callable
        Returns the cohort. It takes the keyword ``outcome`` if there is a choice of outcomes.
    """

    name: str
    kind: str
    summary: str
    files: tuple[str, ...]
    credit: str
    load: Callable[..., Any]
