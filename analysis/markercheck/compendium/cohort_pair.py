"""From the external-added-value notebook's parameters to its training and independent cohorts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import pandas as pd

from ..cohort import Cohort
from ..datasets.catalogue import ENTRIES, load_cohort
from ..datasets.gene_sets import as_gene_sets, load_gene_sets
from ..errors import InputError, StatusError, UnknownColumnError, check_choice, name_some
from ..exclusions import leave_out
from ..io.expression import Expression
from ..io.gene_sets import read_gmt
from ..io.patients import read_cohort
from ..model import Model, load_model
from ..shuffle.defaults import check_record
from ..survival.frozen import Frozen, variables_of
from .inputs import AS_EXAMPLE, Settings, check_event, check_labels, outcome_in_words, reading_options

FROZEN = (("clinical_model", "clinical_risk"), ("model", "risk"))
# What may differ between the two tables, so that the independent one has a parameter of its own.
OWN = ("event_value", "competing_value", "censored_value", "where", "sheet")
_IF_IT_DIFFERS = {
    UnknownColumnError: " If the table has it under another heading, set `rename` to theirs=ours.",
    StatusError: " For this table alone, set independent_event_value and its like.",
}
EXTERNAL_EXAMPLE = {
    **{"training_cohort": "gse4335", "independent_cohort": "gse3143", "collections": ["breast"]},
    **{"time": "os_days", "event": "os_event", "clinical": ["er"], "missing": "impute", "example": True},
    **{"outcome": "os", "labels": {"er": "oestrogen-receptor status"}},
}


def with_external_example(parameters: Settings) -> dict[str, Any]:
    """Fill in the example pair of survival cohorts if, and only if, no data were named or described."""
    sources = [side + part for side in ("training", "independent") for part in ("_data", "_cohort")]
    named = any(parameters[name] for name in (*sources, *FROZEN[0], *FROZEN[1]))
    return {**parameters, **({} if named or reading_options(parameters) else EXTERNAL_EXAMPLE)}


def _check_sources(settings: Settings, frozen: bool) -> None:
    for file, column in FROZEN:
        if settings[file] and settings[column]:
            raise InputError(f"Give either {file}, a file, or {column}, a column; not both.")
    if any(map(settings.get, FROZEN[0])) and not any(map(settings.get, FROZEN[1])):
        raise InputError("Set model or risk to what is tested. The clinical one is only compared with it.")
    if bool(settings["training_data"]) + bool(settings["training_cohort"]) + frozen != 1:
        raise InputError(
            "Give one of training_data, your table; training_cohort, a catalogue name; model, a model's "
            "file; and risk, a column of predictions."
        )
    if bool(settings["independent_data"]) == bool(settings["independent_cohort"]):
        raise InputError(
            "Give one of independent_data, your table, and independent_cohort, a catalogue name."
        )


def _for_models(frozen: Sequence[Frozen], options: dict[str, Any]) -> dict[str, Any]:
    """Add the variables that frozen models need to those that the user named."""
    models = [model for model in frozen if isinstance(model, Model)]
    made = {f"{name}_group": name for name in options.get("split", {})}
    # A model makes its own groups from the number, if it needs that anyway or has them as a marker.
    for model in models:
        splits = {group: source for group, (source, _) in model.splits.items()}
        made |= {
            group: source
            for group, source in splits.items()
            if source in variables_of(model) or group in model.molecular
        }
    needed = [made.get(name, name) for model in frozen for name in variables_of(model)]
    record = {*options.get("clinical", ()), *(variables_of(frozen[0]) if len(frozen) > 1 else ())}
    if len(frozen) == 1 and models:
        record |= set(models[0].clinical).difference(options.get("molecular", ()))
    extra = {
        "clinical": [name for name in needed if name in record],
        "molecular": [name for name in needed if name not in record],
        "categorical": [name for model in models for name in model.terms.levels if name not in made],
    }
    return options | {key: [*dict.fromkeys([*options.get(key, ()), *names])] for key, names in extra.items()}


def _for_independent(settings: Settings, training: Cohort | None, frozen: Sequence[Frozen]) -> dict[str, Any]:
    options = reading_options(settings) | {
        name: own for name in OWN if (own := settings[f"independent_{name}"])
    }
    # These are learnt on the training patients, and need not suit the others.
    options = {name: value for name, value in options.items() if name not in ("terms", "reference")}
    options["for_fitting"] = not settings["independent_data"]  # Everyone here may have the same stage.
    if training is None:
        return _for_models(frozen, options)
    if _is_ready(settings["training_cohort"]):
        variables = {"clinical": training.clinical, "molecular": training.molecular}
        return variables | {"categorical": list(training.encoder.levels)} | options
    return options


def _is_ready(name: str | None) -> bool:
    """Tell whether a name is that of a catalogue cohort which comes with its outcome and its two blocks."""
    if name:
        check_choice("cohort", name, ENTRIES)
    return bool(name and ENTRIES[name].kind != "expression")


def _load_tumours(name: str, wanted: list[str], options: dict[str, Any]) -> tuple[Cohort, list[str]]:
    """Give a catalogue's expression cohort an outcome, and name the studies that it draws on."""
    every = cast(Expression, load_cohort(name))
    every = every.where(study=wanted) if wanted else every
    tumours = every.where(tissue="tumour") if "tissue" in every.samples else every
    table, genes = tumours.samples.reset_index(), tumours.values.T.reset_index()
    cohort = read_cohort(table, id="sample", molecular_data=genes, **options)
    not_tumour = ~every.samples.index.isin(tumours.samples.index)
    _, earlier = leave_out(len(every), {"Healthy or borderline tissue": not_tumour})
    exclusions = pd.concat([earlier, cohort.exclusions], ignore_index=True)
    label = " + ".join(tumours.studies)
    return replace(cohort, name=label, description=every.description, exclusions=exclusions), tumours.studies


def _read(side: str, settings: Settings, options: dict[str, Any]) -> tuple[Cohort, list[str]]:
    name, studies = settings[f"{side}_cohort"], list[str]()
    if _is_ready(name):
        return cast(Cohort, load_cohort(name, outcome=settings["outcome"])), []
    check_event(settings)
    try:
        if name:
            cohort, studies = _load_tumours(name, settings[f"{side}_studies"], options)
        else:
            files = {part: settings[f"{side}_{part}"] for part in ("molecular_data", "sample_sheet")}
            cohort = read_cohort(settings[f"{side}_data"], **files, **options)
    except InputError as error:
        hint = _IF_IT_DIFFERS.get(type(error), "") if side == "independent" else ""
        raise type(error)(f"In the {side} cohort: {error}{hint}") from None
    label = cohort.name + AS_EXAMPLE * bool(settings["example"])
    return replace(cohort, name=label, outcome=outcome_in_words(cohort, settings)), studies


def _check_alike(training: Cohort, independent: Cohort, settings: Settings) -> None:
    check_record(training)
    # One value may mean an event in one file and censoring in the other, as 1 does in 0/1 and in 1/2.
    shared = settings["event_value"] and not settings["independent_event_value"]
    codings = [set(cohort.event_coding.items()) for cohort in (training, independent)]
    if shared and settings["independent_data"] and not (codings[0] <= codings[1] or codings[1] <= codings[0]):
        raise InputError(
            "The two cohorts code the event differently. Set independent_event_value to what means the event "
            "in the independent cohort; event_value then speaks for the training cohort alone."
        )


def read_cohort_pair(
    parameters: Mapping[str, object], frozen: Sequence[Frozen] = ()
) -> tuple[Cohort | None, Cohort, list[str]]:
    """Read a training and an independent cohort alike, each by `read_cohort`.

    Parameters
    ----------
    parameters : dict
        Any of those of the external-added-value notebook. Each cohort is a table or a name in the catalogue.
    frozen : list of Model or str
        Models, or columns of ready-made risks, in place of the training cohort. Their variables are read.

    Returns
    -------
    training : Cohort or None
    independent : Cohort
    studies : list of str
        The catalogue's expression studies in use, for `external_gene_sets`.
    """
    settings: Settings = defaultdict(lambda: None, {"labels": {}, **parameters})
    _check_sources(settings, bool(frozen))
    options, training, studies = reading_options(settings), None, list[str]()
    if options and _is_ready(settings["independent_cohort"]) and not settings["training_data"]:
        raise InputError(f"{name_some(options)} would describe your own table, but no file is named.")
    if not frozen:
        options.pop("rename", None)
        training, studies = _read("training", settings, options)
    options = _for_independent(settings, training, frozen)
    independent, more = _read("independent", settings, options)
    check_labels(training or independent, settings)
    if training:
        _check_alike(training, independent, settings)
        unmeasured = independent.data[list(independent.molecular)].isna().all()
        independent = independent.select([*independent.clinical, *unmeasured.index[~unmeasured]])
        independent = replace(independent, outcome=training.outcome)
    return training, independent, studies + more


def read_blocks(settings: Settings) -> dict[str, Any] | None:
    """Join the user's GMT file and the chosen collections. None stands for all the markers as one block."""
    blocks: dict[str, Any] = read_gmt(settings["gene_sets"]) if settings["gene_sets"] else {}
    for collection in settings["collections"]:
        blocks |= load_gene_sets(collection)
    return blocks or None


def slow_parts(training: Cohort | None, blocks: dict[str, Any] | None) -> dict[str, float]:
    """Guess the processor seconds of fitting every block, for `announce`."""
    if training is None:
        return {}
    measured = {name.upper() for name in training.molecular}
    sets = as_gene_sets(blocks).values() if blocks else ()
    sizes = [len(measured.intersection(map(str.upper, each.genes))) for each in sets] or [len(measured)]
    seconds = sum(0.04 + len(training) * (2e-5 + 6e-7 * size) for size in sizes if size)
    cause = f"fitting the models. A shorter list of {'gene sets' if blocks else 'markers'}"
    return {cause: seconds * (1 if training.competing is None else 2)}


def read_frozen(settings: Settings) -> tuple[Frozen, ...]:
    """Give any models or columns of risks that stand in for a training cohort, the clinical one first."""
    given = [load_model(settings[file]) if settings[file] else settings[column] for file, column in FROZEN]
    return tuple(each for each in given if each)
