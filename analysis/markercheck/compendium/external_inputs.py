"""Turns the external added-value notebook's parameters into two cohorts and the blocks to test."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ..cohort import Cohort
from ..datasets.catalogue import load_cohort
from ..datasets.gene_sets import load_gene_sets
from ..errors import InputError
from ..io.expression import Expression
from ..io.gene_sets import read_gmt
from ..io.patients import read_cohort
from ..overlap import without_lookalikes
from ..survival.external import with_clinical_record
from .added_value_inputs import reading_options

EXAMPLE = {
    **{"training_cohort": "gse4335", "independent_cohort": "gse3143", "collections": ["breast"]},
    **{"time": "os_days", "event": "os_event", "clinical": ["er"], "missing": "impute"},
}


def _read_side(side: str, given: Mapping[str, Any], options: Mapping[str, Any]) -> Cohort:
    data, new = given[f"{side}_data"], side == "independent"
    own = (
        {"event_value": given["independent_event_value"]} if new and given["independent_event_value"] else {}
    )
    try:
        return read_cohort(data, molecular_data=given[f"{side}_molecular_data"], **{**options, **own})
    except InputError as error:
        cause = str(error).replace("event_value", "independent_event_value") if new else error
        raise InputError(f"In the {side} cohort: {cause}") from None


def open_cohorts(parameters: Mapping[str, Any]) -> tuple[Cohort, Cohort, dict[str, Any] | None, list[str]]:
    """Return the training and independent cohorts, any gene sets, and the catalogue's studies in use."""
    sides = ("training", "independent")
    sources = [f"{side}_{kind}" for side in sides for kind in ("data", "cohort")]
    example = not (any(parameters[name] for name in sources) or reading_options(parameters))
    given = {**parameters, **EXAMPLE} if example else parameters
    options, cohorts, studies = reading_options(given), [], []
    if "event" not in options:
        raise InputError("Set event to the column that says whether each patient had the event.")
    for side in sides:
        if side == "independent":
            options.pop("terms", None)  # They are learnt on the training patients, and need not suit these.
        data, name, wanted = (given[f"{side}_{kind}"] for kind in ("data", "cohort", "studies"))
        if (data is None) == (name is None):
            raise InputError(f"Give one of {side}_data, your table, and {side}_cohort, a catalogue name.")
        if data is not None:
            cohorts.append(_read_side(side, given, options))
            continue
        if not isinstance(expression := load_cohort(name), Expression):
            raise InputError(f"{name!r} is no expression cohort. `markercheck list` shows those that are.")
        expression = expression.where(study=wanted) if wanted else expression
        n_samples = len(expression)
        expression = expression.where(tissue="tumour") if "tissue" in expression.samples else expression
        studies += (names := expression.studies)
        table, genes = expression.samples.reset_index(), expression.values.T.reset_index()
        cohort = read_cohort(table, id="sample", molecular_data=genes, **options)
        left_out = [("Healthy or borderline tissue", n_samples - len(table)), *cohort.exclusions.to_numpy()]
        exclusions = pd.DataFrame([tuple(row) for row in left_out if row[1]], columns=["reason", "patients"])
        label = " + ".join(names) + ", an example as no data were given" * example
        cohorts.append(replace(cohort, name=label, description=expression.description, exclusions=exclusions))
    # One value may mean an event in one file and censoring in the other, as 1 does in 0/1 and in 1/2.
    codings = {cohort.description.partition(" is censoring")[0].casefold() for cohort in cohorts}
    if (
        given["event_value"]
        and given["independent_data"]
        and not given["independent_event_value"]
        and len(codings) > 1
    ):
        raise InputError(
            "The two cohorts code the event differently. Set independent_event_value to what means the event "
            "in the independent cohort; event_value then speaks for the training cohort alone."
        )
    gene_sets: dict[str, Any] = read_gmt(given["gene_sets"]) if given["gene_sets"] else {}
    for collection in given["collections"]:
        gene_sets |= load_gene_sets(collection)
    independent = with_clinical_record(without_lookalikes(*cohorts))
    return cohorts[0], independent, gene_sets or None, studies
