"""Turns the independent-validation notebook's parameters into its cohorts and gene sets."""

from collections.abc import Mapping
from dataclasses import replace
from inspect import signature
from typing import Any

from ..datasets.catalogue import load_cohort
from ..datasets.gene_sets import GeneSet, load_gene_sets
from ..errors import InputError, check_choice
from ..expression.labels import class_name
from ..expression.reading import read_expression
from ..io.expression import Expression
from ..io.gene_sets import read_gmt

ROLES = ("pilot", "independent")
# Installed with the package, so the notebook runs as it stands.
EXAMPLE = {"pilot_cohort": "gse4335", "independent_cohort": "gse1992"}
EXAMPLE_TASK = {"label": "er", "positive": "positive"}


def with_example(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in the example if, and only if, no data were named at all."""
    settings = dict(parameters)
    if not any(settings[role + part] for role in ROLES for part in ("", "_cohort", "_samples", "_platform")):
        settings |= EXAMPLE | ({} if settings["label"] else EXAMPLE_TASK)
    if not settings["label"] or settings["positive"] is None:
        raise InputError(
            "Set label to the column that holds the classes, and positive to the class to detect."
        )
    return settings


def read_side(role: str, settings: Mapping[str, Any]) -> Expression:
    """Read the pilot or the independent cohort, keep the chosen samples and derive any label."""
    file, name = settings[role], settings[f"{role}_cohort"]
    if (file is None) == (name is None):
        raise InputError(f"Set either {role} (a file) or {role}_cohort (a name in the catalogue).")
    tables = {part: settings[f"{role}_{part}"] for part in ("samples", "platform")}
    if file:
        for option in settings["read_options"]:
            check_choice(
                "read option", option, signature(read_expression).parameters.keys() - {"source", *tables}
            )
        cohort = read_expression(file, **tables, **settings["read_options"])
    elif any(tables.values()) or not isinstance(cohort := load_cohort(name), Expression):  # type: ignore[assignment]
        raise InputError(f"{role}_cohort must name an expression cohort, with no sample or platform table.")
    for column, choice in settings[f"{role}_where"].items():
        wanted = [level.strip() for level in choice.split("|")]
        levels = {class_name(level): level for level in cohort.column(column).dropna().unique()}
        cohort = cohort.where(**{column: [levels.get(class_name(level), level) for level in wanted]})
        cohort = replace(cohort, name=f"{cohort.name}, {column} {' or '.join(wanted)}")
    if settings["early_event_within"] is not None:
        cohort = cohort.with_early_event(
            settings["early_event_within"], time=settings["time"], event=settings["event"]
        )
    return cohort


def read_sets(settings: Mapping[str, Any]) -> dict[str, GeneSet]:
    """Join the chosen collection and the user's GMT file."""
    sets = load_gene_sets(settings["gene_set_collection"]) if settings["gene_set_collection"] else {}
    own = read_gmt(settings["gene_sets"]) if settings["gene_sets"] else {}
    return sets | {name: GeneSet(name, tuple(genes)) for name, genes in own.items()}


def derived_from(sets: Mapping[str, GeneSet], *cohorts: Expression) -> list[str]:
    """Name the sets whose genes may have been chosen on patients of these cohorts."""
    studies = {study for cohort in cohorts for study in cohort.studies}
    return [name for name, genes in sets.items() if studies.intersection(genes.derived_from)]
