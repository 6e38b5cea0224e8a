"""From a notebook's parameters to its cohorts: the user's files, a catalogue name or the example."""

from collections.abc import Mapping
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any, cast

from ..cohort import Cohort
from ..datasets.catalogue import ENTRIES, load_cohort
from ..errors import InputError, check_choice, name_some
from ..expression.labels import class_name
from ..expression.reading import read_expression
from ..io.expression import Expression
from ..io.identifying import names_patients
from ..io.patients import read_cohort
from ..io.variables import listed
from ..shuffle.added_value import check_comparable
from ..shuffle.defaults import check_markers, check_size
from ..simulation.cohorts import OUTCOMES

Settings = Mapping[str, Any]
ROLES = ("pilot", "independent")
# The examples are installed with the package, so that each notebook runs as it stands.
AS_EXAMPLE = ", an example as no data were given"


def check_kind(name: str, kind: str, *others: str) -> None:
    """Refuse a name that the catalogue lacks, or lists as another kind of cohort."""
    check_choice("cohort", name, ENTRIES)
    if ENTRIES[name].kind not in (kind, *others):
        raise InputError(f"{name!r} is no {kind} cohort. `markercheck list` shows those that are.")


def reading_options(settings: Settings) -> dict[str, Any]:
    """Pick out the parameters of `read_cohort` that differ from its defaults, but for `labels`."""
    keywords = signature(read_cohort).parameters
    given = {name: value for name, value in settings.items() if name in keywords and name != "labels"}
    return {name: v for name, v in given.items() if v not in (None, [], {}, keywords[name].default)}


def check_event(settings: Settings) -> None:
    """Refuse parameters that name no outcome."""
    if not (settings.get("event") or settings.get("response")):
        raise InputError(
            "Set event to the column that says whether each patient had the event or, for a yes/no outcome "
            "with no time, set response."
        )


def check_one_cohort(settings: Settings) -> None:
    """Refuse parameters that do not name one survival cohort."""
    if settings["compare_with_paper"] and settings["outcome"] not in OUTCOMES:
        raise InputError("To compare with the paper, set outcome to 'pfs' or 'os'.")
    if settings["data"] and settings["cohort"]:
        raise InputError("Give either data, your own table, or cohort, a name from the catalogue; not both.")
    if settings["data"]:
        check_event(settings)
    elif options := reading_options(settings):
        raise InputError(f"{name_some(options)} would describe your own table, but data names no file.")
    elif settings["cohort"]:
        check_kind(settings["cohort"], "survival", "response")


def wants_paper_tests(settings: Settings) -> bool:
    """Tell whether Verleyen's comparison was asked for, outright or by a parameter that only it uses."""
    asked = any(settings[name] for name in ("paper_tests", "compare_with_paper", "unpenalised"))
    return asked or any(settings[n] is not None for n in ("scheme", "n_shuffles_lasso", "n_shuffles_cv"))


def outcome_in_words(cohort: Cohort, settings: Settings) -> str:
    """Name the outcome by the user's words, or else by its column and any values that are not plain."""
    outcome, column = settings["outcome"], settings["event"] or settings.get("response")
    if outcome:
        return OUTCOMES.get(outcome) or outcome
    if column in settings["labels"]:
        return "time to " * (not cohort.yes_no) + settings["labels"][column]
    values = [value for value, counted in cohort.event_coding.items() if counted]
    plain = len(cohort.event_coding) <= 2 and set(values) <= {"1", "true", "yes"}
    return f"the outcome “{column}”" if plain else f"the outcome “{column}: {' or '.join(values)}”"


def check_labels(cohort: Cohort, settings: Settings) -> None:
    """Refuse a label for a column that is not in use."""
    roles = ("time", "start", "end", "event", "competing", "response", "strata")
    used = [*cohort.data, *(name for role in roles for name in listed(settings[role] or []))]
    for name in settings["labels"]:
        check_choice("variable to label called", name, used)


def with_labels(cohort: Cohort, labels: Mapping[str, str]) -> Cohort:
    """Give some variables other names, which every table, figure and sentence then uses."""
    if not labels:
        return cohort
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
    if wants_paper_tests(settings):
        check_comparable(cohort)
    check_labels(cohort, settings)
    cohort = with_labels(cohort, settings["labels"])
    if settings["data"]:
        return replace(cohort, outcome=outcome_in_words(cohort, settings))
    return cohort if settings["cohort"] else replace(cohort, name=cohort.name + AS_EXAMPLE)


def _check_as_it_stands(settings: Settings) -> None:
    """Refuse, beside a saved classifier, the parameters that would build a new one."""
    building = ["gene_sets", "gene_set_collection", "tune_gamma", "target_sensitivity", "projection_label"]
    building += ["compare_with_paper", *(name for name in settings if name.startswith("pilot"))]
    usual = {"n_genes": 3000, "gamma": 1, "kernel": "linear"}
    unused = [name for name in building if settings[name]] + [n for n in usual if settings[n] != usual[n]]
    if unused:
        raise InputError(
            f"A saved classifier is tested as it stands, without its pilot. Unset {name_some(unused)}."
        )


def check_expression_pair(settings: Settings) -> None:
    """Refuse parameters that do not name two expression cohorts and a task. Naming nothing is the example."""
    named = any(settings[role + part] for role in ROLES for part in ("", "_cohort", "_samples", "_platform"))
    roles: tuple[str, ...] = ROLES if named else ()
    if settings.get("classifier"):
        roles = ROLES[1:]
        _check_as_it_stands(settings)
    elif (named or settings["label"]) and (not settings["label"] or settings["positive"] is None):
        raise InputError(
            "Set label to the column that holds the classes, and positive to the class to detect."
        )
    for role in roles:
        if (settings[role] is None) == (settings[f"{role}_cohort"] is None):
            raise InputError(f"Set either {role} (a file) or {role}_cohort (a name in the catalogue).")
        if name := settings[f"{role}_cohort"]:
            check_kind(name, "expression")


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
        check_kind(str(source), "expression")
        cohort = cast(Expression, load_cohort(str(source)))
    for column, choice in (where or {}).items():
        wanted = [level.strip() for level in choice.split("|")]
        levels = {class_name(level): level for level in cohort.column(column).dropna().unique()}
        private = names_patients(cohort.column(column), wanted, cohort.samples.index.to_series())
        cohort = cohort.where(**{column: [levels.get(class_name(level), level) for level in wanted]})
        chosen = f"chosen by {column}" if private else f"{column} {' or '.join(wanted)}"
        cohort = replace(cohort, name=f"{cohort.name}, {chosen}")
    return cohort
