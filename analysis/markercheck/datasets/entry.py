"""One line of the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass

from ..cohort import Cohort
from ..io.expression import Expression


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
        Returns the cohort. That of a survival cohort takes the keyword ``outcome``.
    """

    name: str
    kind: str
    summary: str
    files: tuple[str, ...]
    credit: str
    load: Callable[..., Cohort | Expression]
