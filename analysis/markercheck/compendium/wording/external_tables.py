"""The external added-value report's tables. The verdict quotes their cells."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ...cohort import Cohort
from ...expression.external_sets import ExternalSets
from ...expression.labels import class_name
from ...model import Model
from ...model_file import Characteristic, Summary
from ...summarising import summarise
from ...survival.external import ExternalTest
from ...survival.frozen import Frozen, variables_of
from ...survival.validation import ModelValidation
from ...times import time_factor
from ..text import bare_p, change, decimals, interval, label_of, measured, number, percent, plain, whole
from .cohorts import patient_flow, shapes_in_words, when
from .markers import written_gain

Labels = Mapping[str, str]
MOST_MARKERS = 6  # More are a panel, and only the record is described.
_MEASURES = {
    **{"harrell_c": "Harrell's c", "uno_c": "Uno's c", "auc": "AUC", "brier": "Brier score"},
    **{"scaled_brier": "Scaled Brier score", "observed_expected": "Observed / expected"},
    **{"slope": "Calibration slope", "ici": "Calibration error (ICI)", "net_benefit": "Net benefit"},
}


def flows(cohorts: Mapping[str, Cohort]) -> pd.Series:
    """Account for everyone in each cohort."""
    steps = {role: patient_flow(cohort) for role, cohort in cohorts.items()}
    return pd.concat(steps, names=["Cohort"])


def _described(name: str, its: Characteristic, first: Characteristic, total: int) -> dict[str, str]:
    """Describe a variable by the levels or codes that it has in the first cohort."""
    spelt, codes = {level.casefold(): level for level in first.counts}, first.codes
    counts = dict.fromkeys(first.counts, 0) | {spelt.get(k.casefold(), k): n for k, n in its.counts.items()}
    if codes and its.mean is not None:
        high = round((its.mean - codes[0]) / (codes[1] - codes[0]) * (total - its.missing))
        counts = {class_name(codes[0]): total - its.missing - high, class_name(codes[1]): high}
    rows = {
        f"{name}: {class_name(level)}": f"{whole(n)} ({percent(n / total)})" for level, n in counts.items()
    }
    if its.quartiles and not counts:
        rows[name] = "{1} ({0} to {2})".format(*map(measured, its.quartiles))
    return rows | ({f"{name}: missing": whole(its.missing)} if its.missing else {})


def side_by_side(
    training: Cohort | None, frozen: Sequence[Frozen], independent: Cohort, labels: Labels
) -> pd.DataFrame:
    """Describe the cohorts side by side. A model's file may describe the patients that it was fitted to."""
    first = training or independent
    names = first.clinical + first.molecular * (len(first.molecular) <= MOST_MARKERS)
    names = tuple(name for name in names if name in independent.data)
    models = [model.in_time_unit(first.time_unit) for model in frozen if isinstance(model, Model)]
    saved = [model.training for model in models if model.training]
    summaries: dict[str, Summary] = {"Training": saved[-1]} if saved else {}
    for role, cohort in (("Training", training), ("Independent", independent)):
        summaries |= {role: summarise(cohort.select(names))} if cohort else {}
    columns, known = {}, next(iter(summaries.values())).variables
    for role, summary in summaries.items():
        counts = {"Patients": summary.patients, "Events": summary.events}
        counts["Competing events"] = summary.competing_events
        rows = {name: whole(count) for name, count in counts.items() if count is not None}
        if not first.yes_no:
            factor = time_factor(independent.time_unit, first.time_unit) if role == "Independent" else 1
            median = (summary.median_follow_up or 0) * (factor or 1)
            rows[f"Median follow-up ({first.time_unit})"] = measured(median) if median else "–"
        for name in filter(summary.variables.__contains__, names):
            its = summary.variables[name]
            rows |= _described(label_of(name, labels), its, known.get(name, its), summary.patients)
        columns[role] = rows
    return pd.DataFrame(columns).fillna("–")


def index_name(test: ExternalTest) -> str:
    """Name the measure of ranking that decides the answer."""
    return "AUC" if test.independent.yes_no else "c-index"


def rivals(test: ExternalTest) -> tuple[str, str]:
    """Name the two things that are compared."""
    if "clinical" not in test.models:
        return "for a coin toss", "for the model"
    if set(variables_of(test.models["clinical"])) <= set(variables_of(test.models["combined"])):
        return "without the markers", "with the markers"
    return "for the clinical prediction", "for the one tested"


def best_gain(result: ExternalSets) -> pd.Series:
    """Write the best set's gain as the verdict does."""
    test, corrected = result.tests[result.best], result.table["p_holm"][result.best]
    gain, (without, with_them) = written_gain(test.gain), rivals(test)
    rows = {
        f"{index_name(test)} {without}": gain.clinical,
        f"{index_name(test)} {with_them}": gain.combined,
        "Gain": gain.value,
        "95% interval": gain.interval,
        "One-sided p" + ", corrected" * (len(result.tests) > 1): bare_p(corrected),
    }
    return pd.Series(rows, name="Independent cohort")


def with_limits(row: pd.Series, digits: int = 3) -> str:
    """Write an estimate, and its interval if it has one."""
    limits = f" ({interval(row['lower'], row['upper'], digits)})" if pd.notna(row["lower"]) else ""
    return number(row["estimate"], digits) + limits


def each_model(check: ModelValidation) -> dict[str, ModelValidation]:
    """Name the one or two models that were validated."""
    return ({"clinical": check.against} if check.against else {}) | {"combined": check}


def _digits(name: str, test: ExternalTest, check: ModelValidation) -> int:
    """The first measure may be the gain again, which must read as it does in the verdict."""
    return decimals(test.gain.clinical, test.gain.combined) if name == check.measures.index[0] else 3


def _written(table: pd.DataFrame, test: ExternalTest, check: ModelValidation) -> pd.Series:
    return table.apply(lambda row: with_limits(row, _digits(row.name, test, check)), axis=1)


def differences(test: ExternalTest, check: ModelValidation) -> pd.DataFrame:
    """Give the paired differences as a reader would work them out from the printed measures."""
    assert check.against and check.differences is not None
    before, after = (each.measures["estimate"] for each in (check.against, check))
    printed = [change(before[n], after[n], _digits(n, test, check)) for n in check.differences.index]
    return check.differences.assign(estimate=printed)


def measures(test: ExternalTest, check: ModelValidation) -> pd.DataFrame:
    """Set the models' measures side by side."""
    columns = {}
    for name, each in each_model(check).items():
        cells = _written(each.measures, test, check)
        columns[name.capitalize() if check.against else "Model"] = cells
        if "net_benefit" in cells:
            cells["Net benefit over treating everyone"] = with_limits(each.decisions.loc["difference"])
            cells["Threshold for treating"] = written_threshold(check)
            cells["Average predicted risk"] = percent(each.expected, 1)
            cells["Observed risk"] = percent(each.observed, 1)
    return _titled(pd.DataFrame(columns, cells.index).fillna("–"), test, check)


def paired(test: ExternalTest, check: ModelValidation) -> pd.DataFrame:
    """Write the paired differences."""
    cells = _written(differences(test, check), test, check)
    return _titled(cells.to_frame("Combined less clinical"), test, check)


def _titled(table: pd.DataFrame, test: ExternalTest, check: ModelValidation) -> pd.DataFrame:
    until = when(check.cohort, check.horizon, "up to") if check.gain.combined != test.gain.combined else ""
    names = _MEASURES | {name: _MEASURES[name] + until for name in ("harrell_c", "uno_c")}
    return table.rename(names).rename_axis("Measure")


def written_threshold(check: ModelValidation) -> str:
    """Write the chance at which one would treat."""
    return f"{100 * (check.threshold or 0):g}%"


def shapes(test: ExternalTest) -> dict[str, str]:
    """Say how each numeric variable enters the models that were fitted here."""
    if test.training is None:
        return {}
    words = shapes_in_words(test.training)
    within = "within each cohort" + " and stratum" * (test.training.strata is not None)
    terms, rescaled = test.training.encoder.terms, set(test.rescaled)
    for name, term in terms.items():
        if name in rescaled:
            words[name] += f" {within}" if term.scale == "rank" else f", standardised {within}"
        elif term.scale == "rank":
            words[name] += " among the training patients"
    return words


def frozen_model(test: ExternalTest, labels: Labels) -> pd.DataFrame:
    """List the combined model's columns, markers first, with their weights and what each column is."""
    model, words = test.models["combined"], shapes(test)
    assert isinstance(model, Model)
    table, variables = test.coefficients.to_frame("Weight"), pd.Index(model.terms.layout.variables)
    if model.competing:
        table["Competing event"] = model.competing.coefficients
    used = (table != 0).any(axis=1)
    table["Enters as"] = [
        f"a bend in the spline of {label_of(name, labels)}"
        if later and name in words
        else words.get(name, "1 at this level")
        for name, later in zip(variables, variables.duplicated(), strict=True)
    ]
    ordered = pd.concat([table.loc[test.selected], table[used].drop(test.selected)])
    return ordered.rename(lambda name: label_of(name, labels)).rename_axis("Column")


def sets(result: ExternalSets) -> pd.DataFrame:
    """List the sets from the largest gain down, to as many decimals as the best one has in the verdict."""
    best, table = result.tests[result.best].gain, result.table
    digits = decimals(best.clinical, best.combined)
    gains = pd.DataFrame([written_gain(test.gain, digits) for test in result.tests.values()], [*result.tests])
    columns = {
        "Gain": gains["value"],
        "95% interval": gains["interval"],
        "p": table["p"].dropna().map(bare_p),
        "Corrected p": table["p_holm"].dropna().map(bare_p),
        **{"Listed": table["listed"], "Found": table["found"], "Kept": table["selected"]},
        **({"Derived from": table["overlap"]} if table["overlap"].any() else {}),
    }
    order = table["gain"].sort_values(ascending=False, kind="stable").index
    return pd.DataFrame(columns, order).rename_axis("Set")


def about_measures(test: ExternalTest, check: ModelValidation, of_best: str) -> str:
    """Caption the table of measures."""
    errors = " The Brier score and the ICI are errors, so lower is better." * (not test.no_chances)
    notes = " ".join(map(plain, () if test.no_chances else check.notes))
    title = f"**The measures{when(check.cohort, check.horizon)}**{of_best}"
    return f"{title}, with 95% intervals.{errors} {notes}".strip()


def about_weights(training: Cohort) -> str:
    """Say how to read the frozen model."""
    ranked = any(term.scale == "rank" for term in training.encoder.terms.values())
    scores = " A *normal score* is a rank, put on a scale of standard deviations." * ranked
    return f"A patient's score sums each column times its weight, so a positive one raises the risk.{scores}"
