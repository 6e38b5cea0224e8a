"""From a notebook's parameters to its cohorts: the user's files, a catalogue name or the example."""

from collections.abc import Mapping
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any, cast

import pandas as pd

from ..cohort import Cohort
from ..datasets.catalogue import ENTRIES, load_cohort
from ..datasets.gene_sets import load_gene_sets
from ..errors import InputError, check_choice, name_some
from ..exclusions import leave_out
from ..expression.labels import class_name
from ..expression.reading import read_expression
from ..io.expression import Expression
from ..io.gene_sets import read_gmt
from ..io.patients import read_cohort
from ..shuffle.defaults import check_markers, check_record, check_size
from ..simulation.cohorts import OUTCOMES

Settings = Mapping[str, Any]
ROLES = ("pilot", "independent")
SIDES = ("training", "independent")
# The examples are installed with the package, so that each notebook runs as it stands.
AS_EXAMPLE = ", an example as no data were given"
EXTERNAL_EXAMPLE = {
    **{"training_cohort": "gse4335", "independent_cohort": "gse3143", "collections": ["breast"]},
    **{"time": "os_days", "event": "os_event", "clinical": ["er"], "missing": "impute", "example": True},
    **{"outcome": "os", "labels": {"er": "oestrogen-receptor status"}},
}


def _check_kind(name: str, kind: str) -> None:
    check_choice("cohort", name, ENTRIES)
    if ENTRIES[name].kind != kind:
        raise InputError(f"{name!r} is no {kind} cohort. `markercheck list` shows those that are.")


def reading_options(settings: Settings) -> dict[str, Any]:
    """Pick out the parameters of `read_cohort` that differ from its defaults."""
    keywords = signature(read_cohort).parameters
    given = {name: value for name, value in settings.items() if name in keywords}
    return {name: v for name, v in given.items() if v not in (None, [], {}, keywords[name].default)}


def _check_event(settings: Settings) -> None:
    if not settings.get("event"):
        raise InputError("Set event to the column that says whether each patient had the event.")


def check_one_cohort(settings: Settings) -> None:
    """Refuse parameters that do not name one survival cohort."""
    if settings["compare_with_paper"] and settings["outcome"] not in OUTCOMES:
        raise InputError("To compare with the paper, set outcome to 'pfs' or 'os'.")
    if settings["data"] and settings["cohort"]:
        raise InputError("Give either data, your own table, or cohort, a name from the catalogue; not both.")
    if settings["data"]:
        _check_event(settings)
    elif options := reading_options(settings):
        raise InputError(f"{name_some(options)} would describe your own table, but data names no file.")
    elif settings["cohort"]:
        _check_kind(settings["cohort"], "survival")


def wants_paper_tests(settings: Settings) -> bool:
    """Tell whether Verleyen's comparison was asked for, outright or by a parameter that only it uses."""
    asked = any(settings[name] for name in ("paper_tests", "compare_with_paper", "unpenalised"))
    return asked or any(settings[n] is not None for n in ("scheme", "n_shuffles_lasso", "n_shuffles_cv"))


def _outcome_in_words(cohort: Cohort, settings: Settings) -> str:
    outcome, event = settings["outcome"], settings["event"]
    if outcome:
        return OUTCOMES.get(outcome) or outcome
    if event in settings["labels"]:
        return f"time to {settings['labels'][event]}"
    values = " or ".join(value for value, counted in cohort.event_coding.items() if counted)
    return f"time to the event ({event} = {values})" if values else f"time to the event ({event})"


def _with_labels(cohort: Cohort, settings: Settings) -> Cohort:
    """Rename the variables, so that every table, figure and sentence uses their labels."""
    labels = settings["labels"]
    others = [settings[role] for role in ("time", "event", "strata") if settings[role]]
    for name in labels:
        check_choice("variable to label called", name, [*cohort.data, *others])
    data = cohort.data.rename(columns=labels)
    if data.columns.has_duplicates or not all(map(str.strip, labels.values())):
        raise InputError("labels must give each variable a name of its own, and none may be blank.")
    return replace(
        cohort,
        data=data,
        clinical=tuple(labels.get(name, name) for name in cohort.clinical),
        molecular=tuple(labels.get(name, name) for name in cohort.molecular),
        terms={labels.get(name, name): term for name, term in cohort.terms.items()},
    )


def labelled(cohort: Cohort, settings: Settings) -> Cohort:
    """Check that a cohort can bear the report, and add what only the parameters tell, such as labels."""
    check_markers(cohort)
    check_size(cohort)
    for name in settings["unpenalised"]:
        check_choice("variable for unpenalised called", name, ["clinical", "molecular", "all", *cohort.data])
    if settings["chosen_on_outcome"]:
        cohort = replace(cohort, chosen_on_outcome=True)
    if settings["labels"]:
        cohort = _with_labels(cohort, settings)
    if settings["data"]:
        return replace(cohort, outcome=_outcome_in_words(cohort, settings))
    return cohort if settings["cohort"] else replace(cohort, name=cohort.name + AS_EXAMPLE)


def with_external_example(parameters: Settings) -> dict[str, Any]:
    """Fill in the example pair of survival cohorts if, and only if, no data were named or described."""
    named = any(parameters[side + part] for side in SIDES for part in ("_data", "_cohort"))
    return {**parameters, **({} if named or reading_options(parameters) else EXTERNAL_EXAMPLE)}


def _read_table(side: str, settings: Settings, options: dict[str, Any]) -> Cohort:
    own_value = "independent_event_value" if side == "independent" else "event_value"
    options = options | {"event_value": settings[own_value] or options.get("event_value")}
    try:
        return read_cohort(
            settings[f"{side}_data"], molecular_data=settings[f"{side}_molecular_data"], **options
        )
    except InputError as error:
        raise InputError(f"In the {side} cohort: {str(error).replace('event_value', own_value)}") from None


def _load_tumours(side: str, settings: Settings, options: dict[str, Any]) -> tuple[Cohort, list[str]]:
    """Make a survival cohort of a catalogue's expression cohort, and name the studies that it draws on."""
    name, wanted = settings[f"{side}_cohort"], settings[f"{side}_studies"]
    _check_kind(name, "expression")
    every = cast(Expression, load_cohort(name))
    every = every.where(study=wanted) if wanted else every
    tumours = every.where(tissue="tumour") if "tissue" in every.samples else every
    table, genes = tumours.samples.reset_index(), tumours.values.T.reset_index()
    cohort = read_cohort(table, id="sample", molecular_data=genes, **options)
    not_tumour = ~every.samples.index.isin(tumours.samples.index)
    _, earlier = leave_out(len(every), {"Healthy or borderline tissue": not_tumour})
    exclusions = pd.concat([earlier, cohort.exclusions], ignore_index=True)
    label = " + ".join(tumours.studies) + AS_EXAMPLE * settings.get("example", False)
    cohort = replace(cohort, name=label, description=every.description, exclusions=exclusions)
    return cohort, tumours.studies


def read_cohort_pair(parameters: Mapping[str, object]) -> tuple[Cohort, Cohort, list[str]]:
    """Read a training and an independent cohort alike, each by `read_cohort`.

    Parameters
    ----------
    parameters : dict
        Those of the external-added-value notebook. Each cohort is a table or a name in the catalogue.

    Returns
    -------
    training, independent : Cohort
    studies : list of str
        The catalogue's studies in use, for `external_gene_sets`.
    """
    settings: Settings = parameters
    _check_event(settings)
    options, cohorts, studies = reading_options(settings), [], []
    for side in SIDES:
        if (settings[f"{side}_data"] is None) == (settings[f"{side}_cohort"] is None):
            raise InputError(f"Give one of {side}_data, your table, and {side}_cohort, a catalogue name.")
        if settings[f"{side}_data"]:
            cohorts.append(_read_table(side, settings, options))
        else:
            cohort, names = _load_tumours(side, settings, options)
            cohorts.append(cohort)
            studies += names
        options.pop("terms", None)  # They are learnt on the training patients, and need not suit the others.
    training, independent = cohorts
    check_record(training)
    # One value may mean an event in one file and censoring in the other, as 1 does in 0/1 and in 1/2.
    shared = settings["event_value"] and not settings["independent_event_value"]
    if shared and settings["independent_data"] and training.event_coding != independent.event_coding:
        raise InputError(
            "The two cohorts code the event differently. Set independent_event_value to what means the event "
            "in the independent cohort; event_value then speaks for the training cohort alone."
        )
    roles = [settings[role] for role in ("time", "event", "strata") if settings[role]]
    for name in settings["labels"]:
        check_choice("variable to label called", name, [*training.data, *roles])
    outcome = _outcome_in_words(training, settings)
    return replace(training, outcome=outcome), replace(independent, outcome=outcome), studies


def read_blocks(settings: Settings) -> dict[str, Any] | None:
    """Join the user's GMT file and the chosen collections. None stands for all the markers as one block."""
    blocks: dict[str, Any] = read_gmt(settings["gene_sets"]) if settings["gene_sets"] else {}
    for collection in settings["collections"]:
        blocks |= load_gene_sets(collection)
    return blocks or None


def check_expression_pair(settings: Settings) -> None:
    """Refuse parameters that do not name two expression cohorts and a task. Naming nothing is the example."""
    named = any(settings[role + part] for role in ROLES for part in ("", "_cohort", "_samples", "_platform"))
    if (named or settings["label"]) and (not settings["label"] or settings["positive"] is None):
        raise InputError(
            "Set label to the column that holds the classes, and positive to the class to detect."
        )
    for role in ROLES if named else ():
        if (settings[role] is None) == (settings[f"{role}_cohort"] is None):
            raise InputError(f"Set either {role} (a file) or {role}_cohort (a name in the catalogue).")
        if name := settings[f"{role}_cohort"]:
            _check_kind(name, "expression")


def load_expression(
    source: str | Path,
    samples: Path | None = None,
    platform: Path | None = None,
    where: Mapping[str, str] | None = None,
    options: Mapping[str, str] | None = None,
) -> Expression:
    """Get an expression cohort from the catalogue or from a file, and keep some of its samples.

    Parameters
    ----------
    source : str or path
        A name for `load_cohort`, or a file for `read_expression`.
    samples, platform : path, optional
        The file's sample sheet, and its table from probes to genes.
    where : dict, optional
        The samples to keep, as in ``{"site": "Oslo", "grade": "2|3"}``.
    options : dict, optional
        Further options of `read_expression`.
    """
    if source not in ENTRIES:
        known = signature(read_expression).parameters.keys() - {"source", "samples", "platform"}
        for option in options or {}:
            check_choice("read option", option, known)
        cohort = read_expression(source, samples=samples, platform=platform, **(options or {}))
    elif samples or platform:
        raise InputError(f"{source!r} is in the catalogue, so it takes no sample or platform table.")
    else:
        _check_kind(str(source), "expression")
        cohort = cast(Expression, load_cohort(str(source)))
    for column, choice in (where or {}).items():
        wanted = [level.strip() for level in choice.split("|")]
        levels = {class_name(level): level for level in cohort.column(column).dropna().unique()}
        cohort = cohort.where(**{column: [levels.get(class_name(level), level) for level in wanted]})
        cohort = replace(cohort, name=f"{cohort.name}, {column} {' or '.join(wanted)}")
    return cohort
