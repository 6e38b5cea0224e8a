"""Turns the added-value notebook's parameters into its cohort."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..cohort import Cohort
from ..datasets.catalogue import load_cohort
from ..errors import InputError, name_some
from ..io.patients import read_cohort
from ..simulation.cohorts import OUTCOMES

EXAMPLE = "survset-liver"


def reading_options(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out the parameters for `read_cohort` that differ from its defaults."""
    keywords = inspect.signature(read_cohort).parameters
    given = {name: value for name, value in parameters.items() if name in keywords}
    return {
        name: value for name, value in given.items() if value not in (None, [], {}, keywords[name].default)
    }


def open_cohort(parameters: Mapping[str, Any]) -> Cohort:
    """Read the user's table, or load the catalogue's cohort, or else an installed example."""
    data, name, outcome = parameters["data"], parameters["cohort"], parameters["outcome"]
    options = reading_options(parameters)
    if parameters["compare_with_paper"] and outcome not in OUTCOMES:
        raise InputError("To compare with the paper, set outcome to 'pfs' or 'os'.")
    if data is not None:
        if name is not None:
            raise InputError(
                "Give either data, your own table, or cohort, a name from the catalogue; not both."
            )
        if "event" not in options:
            raise InputError("Set event to the column that says whether each patient had the event.")
        return replace(
            read_cohort(data, **options), outcome=OUTCOMES.get(outcome, outcome or "time to the event")
        )
    if options:
        raise InputError(f"{name_some(options)} would describe your own table, but data names no file.")
    cohort = load_cohort(name or EXAMPLE, outcome=outcome)
    if not isinstance(cohort, Cohort):
        raise InputError(f"{name!r} is an expression cohort. `markercheck list` shows the survival ones.")
    return cohort if name else replace(cohort, name=f"{cohort.name}, an example as no data were given")
