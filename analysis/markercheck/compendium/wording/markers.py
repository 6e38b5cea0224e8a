"""What both added-value reports say of single markers, and of the gain from them all."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...cohort import Cohort
from ...survival.gain import Gain
from ..text import bare_p, change, counted, decimals, interval, measured, number, plain, ratio
from .cohorts import words_for

NAMED_MARKERS = 3
SMALL_GAIN = 0.01  # One more pair of patients in a hundred is put in the right order.


class WrittenGain(NamedTuple):
    """A gain as every table and sentence prints it."""

    clinical: str
    combined: str
    value: str
    interval: str


def written_gain(gain: Gain, digits: int | None = None) -> WrittenGain:
    """Round a gain so that it is the difference of the two printed values."""
    digits = digits or decimals(gain.clinical, gain.combined)
    values = gain.clinical, gain.combined, change(gain.clinical, gain.combined, digits)
    clinical, combined, difference = (number(value, digits) for value in values)
    return WrittenGain(clinical, combined, difference, interval(*gain.interval, digits))


def _compared(row: pd.Series) -> str:
    """Say what a row of `marker_effects` compares."""
    ends = (measured(end) if isinstance(end, float) else str(end) for end in row[["value", "against"]])
    return " against ".join(ends)


def direction(effects: pd.DataFrame, name: str, cohort: Cohort) -> str:
    """Describe a marker by its clearest comparison."""
    rows, words = effects.loc[[name]].dropna(subset="adjusted"), words_for(cohort)
    if rows.empty:
        why = "separates the patients with the event from the rest, or repeats the record"
        return f"{plain(name)} has no {words.ratio} that can be estimated" + f": it {why}" * cohort.yes_no
    clarity = abs(np.log(rows["adjusted"])) / np.log(rows["adjusted_upper"] / rows["adjusted_lower"])
    row = rows.iloc[clarity.fillna(0).argmax()]
    value, against, estimate = row[["value", "against", "adjusted"]]
    subject, compared = f"higher {plain(name)}", plain(_compared(row))
    if row["quartiles"]:
        compared = f"the upper quartile, {measured(value)}, against the lower, {measured(against)}"
    elif not (isinstance(value, float) and value > against) or (value, against) == (1, 0):
        level = f"{value:g}" if isinstance(value, float) else str(value)
        subject = f"{plain(name)} {'= ' * (not level.startswith(('<', '>', '≤', '≥')))}{plain(level)}"
    risk = f"{'higher' if estimate > 1 else 'lower'} {words.rate}"
    link = "leans to" if row["adjusted_lower"] <= 1 <= row["adjusted_upper"] else "goes with"
    ends = f"{ratio(row['adjusted_lower'])} to {ratio(row['adjusted_upper'])}"
    kind = "adjusted " * bool(cohort.clinical) + words.ratio
    return f"{subject} {link} {risk} ({kind} {ratio(estimate)}, 95% interval {ends}, for {compared})"


def any_excludes_one(effects: pd.DataFrame) -> bool:
    """Tell whether the interval of any adjusted ratio shows an effect."""
    return bool(((effects["adjusted_lower"] > 1) | (effects["adjusted_upper"] < 1)).any())


def about_ratios(cohort: Cohort) -> str:
    """Say how to read a ratio."""
    words = words_for(cohort)
    meaning = f"{'An' if cohort.yes_no else 'A'} **{words.ratio}** of 2 means {words.doubled}."
    adjusted = " A marker that merely follows the clinical record loses its effect once adjusted."
    return meaning + adjusted * bool(cohort.clinical)


def effects_table(effects: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """The leading markers. One by itself gets no p-value, since the primary test gives that."""

    def cell(row: pd.Series, model: str) -> str:
        estimate, lower, upper = (ratio(row[model + end]) for end in ("", "_lower", "_upper"))
        return "–" if pd.isna(row[model]) else f"{estimate} ({lower} to {upper})"

    models = {"Unadjusted": "unadjusted", "Adjusted": "adjusted"}
    if not cohort.clinical:
        models = {words_for(cohort).ratio.capitalize(): "adjusted"}
    columns = {heading: effects.apply(cell, axis=1, model=model) for heading, model in models.items()}
    table = pd.DataFrame({"Comparison": effects.apply(_compared, axis=1), **columns})
    if effects.index.nunique() > 1:
        table["Holm's p"] = effects["p_holm"].map(bare_p).mask(effects.index.duplicated(), "")
    return table.rename_axis("Marker")


def about_effects(cohort: Cohort, effects: pd.DataFrame) -> str:
    """Caption the table of hazard or odds ratios."""
    total, shown = len(cohort.molecular), effects.index.nunique()
    parts = [
        f"**{words_for(cohort).ratio.capitalize()}s (95% intervals)** between a measurement's quartiles "
        "(values further out, if those are equal), or against a reference level.",
        "Adjusted is for the clinical variables, not for other markers." * bool(cohort.clinical),
        f"Holm's p allows for testing {counted(total, 'marker')}." * (total > 1),
        f"These are the best {shown}, so their ratios are exaggerated." * (shown < total),
        "A dash cannot be estimated." * bool(effects[["unadjusted", "adjusted"]].isna().any(axis=None)),
    ]
    return " ".join(filter(None, parts))


def correlations_table(table: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """The markers' correlations, with the variables marked whose levels give no direction."""
    marked = {name: f"{name} (no sign)" for name, levels in cohort.encoder.levels.items() if len(levels) > 2}
    return table.round(2).rename(index=marked, columns=marked).rename_axis("Clinical variable")
