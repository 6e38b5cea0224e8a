"""The sentences of the independent-validation report: its cohorts, verdict, gene sets and methods."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from ... import __version__
from ...datasets.gene_sets import GeneSets, as_gene_sets
from ...datasets.symbols import current_symbols
from ...errors import unknown_name
from ...expression.chance import seconds_to_fit
from ...expression.classifier import Classifier, ClassifierTest
from ...expression.metrics import FEWEST, LEVEL
from ...expression.recipe import GAMMAS
from ...expression.result import Validation
from ...io.expression import Expression
from ...io.measurements import UNITS
from ...levels import level_key
from ..text import interval, listing, number, p_value, percent, plain

SMALL_CLASS = 10
# An AUC under this is of little use, however sure it is.
SLIGHT_AUC = 0.6
# How many genes or gene sets a sentence names.
NAMED = 3

_COHORTS = ("the pilot", "the independent cohort")
_SCALED = {
    "pilot": "Both cohorts were standardised with the pilot's means and standard deviations",
    "cohort": "Each cohort was standardised with its own means and standard deviations, without labels",
}

Check = Validation | ClassifierTest


def check_sheet_labels(
    labels: Mapping[str, str], cohorts: Collection[Expression], classes: Sequence[str | None]
) -> None:
    """Refuse a label for anything but a sample sheet's column, or a value in the columns of `classes`."""
    known = [name for name in classes if name]
    for cohort in cohorts:
        known += [*cohort.samples, *cohort.samples.filter(classes).stack().dropna().unique()]
    for name in labels:
        if level_key(name) not in map(level_key, known):
            raise unknown_name("column or class to label called", name, known)


def about_cohorts(cohorts: Mapping[str, Expression], outcome: str, saved: Classifier | None) -> list[str]:
    """Introduce each cohort: where it is from, its scale, and what was left out or merged in reading it."""
    texts, described = [], ""
    if saved:
        pilot = saved.keys.pilot
        texts.append(
            f"**Saved classifier.** By its file, it was built on {pilot.positives:,} samples of the class "
            f"*{plain(saved.keys.positive)}* and {pilot.negatives:,} of *{plain(saved.keys.negative)}*."
        )
    for role, cohort in cohorts.items():
        same = cohort.description == described != ""
        origin = "From the same collection as the pilot." if same else cohort.description
        described = cohort.description
        notes = [line for line in cohort.notes if outcome == "early_event" or line != cohort.early_event_note]
        if cohort.units == "log":
            notes.append(UNITS["log"])
        texts.append(
            f"**{role.capitalize()} cohort: {plain(cohort.name)}.** {plain(' '.join([origin, *notes]))}"
        )
    return texts


def slow_parts(check: Validation, n_shuffles: int, gene_sets: GeneSets, n_random: int) -> dict[str, float]:
    """Guess the processor seconds of each slow part of the report, for `announce`."""
    fit, shared = seconds_to_fit(check, len(check.genes)), len(check.pair.pilot)
    shuffles = n_shuffles * fit if len(check.genes) < shared else fit
    sizes = {min(len(each.genes), shared) for each in as_gene_sets(gene_sets).values()}
    sets = n_random * sum(seconds_to_fit(check, size) for size in sizes)
    parts = {
        "the shuffled labels. A lower `n_permutations`": shuffles,
        "the random gene sets. A lower `n_random`": sets,
    }
    if not check.recipe.is_linear:
        parts["leave-one-out. The linear `kernel`"] = 5 * len(check.pilot_truth) * fit
    return parts


def genes_in_use(check: Check) -> str:
    """Say how many genes could be used, and what became of missing values."""
    pair, text = check.pair, f"The analysis rests on {_shared_genes(check)}."
    if pair.n_unusable:
        text += f" Shared, but left out as constant or mostly missing in the pilot: {pair.n_unusable:,}."
    for whose, missing in zip(_COHORTS, pair.missing, strict=True):
        if missing:
            text += f" Missing values, {missing:.1%} of {whose}, take their gene's mean."
    return text


def _share(right: float, total: float, lower: float, upper: float) -> str:
    """Write a count with its percentage and interval."""
    ends = interval(lower, upper, percentage=True)
    return f"{right:.0f} of {total:.0f} ({percent(right / total)}; 95% interval {ends})"


def _answer(check: Check) -> str:
    (lower, upper), evidence = check.auc_interval, p_value(check.p_auc)
    if check.finding == "yes":
        slight = ", though perhaps only slightly" if lower < SLIGHT_AUC else ""
        return f"**Answer: yes, it ranks the new samples better than chance{slight}** ({evidence})."
    if check.finding == "no":
        return (
            f"**Answer: no, it ranks the new samples the wrong way round** ({evidence}). Check how each "
            "cohort codes its classes."
        )
    why = f"That does not prove the genes useless: the data leave room for an AUC of {number(upper, 2)}."
    if min(check.truth.sum(), (~check.truth).sum()) < FEWEST:
        why = f"No ranking can show it with fewer than {FEWEST} samples in a class."
    elif check.p_auc <= LEVEL:
        why = "The p-value is small, but the AUC's interval decides, and it still includes 0.5."
    return f"**Answer: this was not shown** ({evidence}). {why}"


def _leading(check: Check) -> str:
    """Name the pilot's strongest genes, with their direction in both cohorts."""
    elsewhere = {1: "", -1: ", but not in the new samples", 0: ", but not in the new samples"}
    names = [
        f"{plain(gene.symbol if pd.notna(gene.symbol) else gene.Index)} "
        f"({'higher' if gene.pilot > 0 else 'lower'}"
        f"{elsewhere.get(np.sign(gene.pilot * gene.independent), '; not measured in the new samples')})"
        for gene in check.differences.head(NAMED).itertuples()
    ]
    return f"In the class *{plain(check.positive)}*, the pilot's leading genes are {', '.join(names)}."


def _calls(check: Check) -> str:
    result, target = check.at_threshold, check.pilot.target_sensitivity
    sensitivity, specificity = result.calls.loc["sensitivity"], result.calls.loc["specificity"]
    aim = "" if target is None else f" for a sensitivity of {100 * target:g}%"
    text = (
        f"At the threshold fixed in the pilot{aim}, its sensitivity for *{plain(check.positive)}* is "
        f"{_share(*sensitivity)} and its specificity {_share(*specificity)}."
    )
    if target is None and min(result.sensitivity, result.specificity) < 0.25:
        text += " **The threshold did not carry over:** it misses most of one class."
    elif target is not None and sensitivity["upper"] < target:
        text += " **That falls short of the target.**"
    if target is not None and target > (known := check.pilot.positives) / (known + 1):
        text += f" The pilot's {known} samples of that class are too few to aim so high."
    return text


def _cautions(check: Check, duplicates: pd.DataFrame | None) -> list[str]:
    pair, cautions = check.pair, []
    if duplicates is not None and (suspects := duplicates["independent"].nunique()):
        cautions.append(
            f"**The cohorts may not be independent:** {suspects} of the new samples closely match a pilot "
            "sample, and a patient in both flatters the result."
        )
    if pair.n_repeated:
        cautions.append(
            f"**The samples are not all independent:** {pair.n_repeated} patients have one in each class, "
            "which the intervals and p-values do not allow for."
        )
    if pair.scaling == "pilot" and pair.scale_check.mismatched:
        cautions.append(
            "The cohorts are on different scales and were left so; the calls may reflect only that."
        )
    if isinstance(check, Validation) and check.recipe.classifier is None and check.tuning_scores is None:
        aucs = check.gamma_profile["pilot_auc"]
        if aucs.max() > check.leave_one_out.auc_interval[1]:
            cautions.append(
                "**Gamma suits this pilot poorly:** its own estimate is clearly better at "
                f"{aucs.idxmax():g}. `tune_gamma` lets the pilot choose."
            )
    if pair.missing[1] > 0.2:
        cautions.append(f"{percent(pair.missing[1])} of the new cohort's values were missing and filled in.")
    # A pilot can do with the genes that are left, but a saved classifier counts on every one.
    if len(pair.pilot) < pair.n_in_pilot / (10 if isinstance(check, Validation) else 1):
        cautions.append(f"Only {_shared_genes(check)} could be used; check how the cohorts name their genes.")
    size, name = min((check.truth.sum(), check.positive), ((~check.truth).sum(), check.negative))
    if size < SMALL_CLASS:
        cautions.append(
            f"The class *{plain(name)}* has only {size} of the new samples, so little is known of it."
        )
    return cautions


def verdict(
    check: Check,
    outcome: str,
    duplicates: pd.DataFrame | None = None,
    sets: str = "",
    caveat: str | None = None,
) -> str:
    """Say what was asked, the answer, its size and what could undo it. `sets` is on the gene sets."""
    doubts = [plain(caveat)] * bool(caveat) + _cautions(check, duplicates)
    pilot = check.pilot
    parts = [
        f"**Question:** does a classifier of {_rows(check, len(check.differences))}, built on {pilot.size:,} "
        f"pilot samples, predict {_task(check, outcome)} in {len(check.truth):,} new ones?",
        _answer(check),
        f"**Size:** the AUC is {number(check.auc, 2)} (95% interval {interval(*check.auc_interval, 2)}), "
        f"where 0.5 is chance; leave-one-out in the pilot had given {number(pilot.leave_one_out_auc, 2)}. "
        f"{_calls(check)} {_leading(check)}",
        f"**Gene sets:** {sets}" * bool(sets),
        " ".join(["**How sure:** one cohort is one test, and speaks only for patients like these.", *doubts]),
    ]
    return "\n\n".join(filter(None, parts))


def gene_sets(table: pd.DataFrame, own: Sequence[str] = (), flattered: Sequence[str] = ()) -> str:
    """Sum up `validate_gene_sets`: the user's `own` sets by name, or else the best one."""
    tested = table[table["found"] > 0].sort_values("auc", ascending=False, kind="stable")
    if tested.empty:
        return f"no gene of {listing(table.index, NAMED)} is in both cohorts. Probes need a platform table."
    mine = tested[tested.index.isin(own)]
    named = mine.head(NAMED) if len(mine) else tested.head(1)
    aucs = [
        f"{number(row.auc, 2)} ({interval(row.auc_lower, row.auc_upper, 2)}) for “{plain(row.Index)}”"
        + " (perhaps chosen on these patients)" * (row.Index in flattered)
        for row in named.itertuples()
    ]
    lead = "the AUC is" if len(named) == len(mine) or len(tested) == 1 else "the best AUC is"
    return (
        f"{lead} {', '.join(aucs)}. Allowing for the {len(tested)} tested, "
        f"{tested['beats_chance'].sum() or 'none'} beat chance and "
        f"{(tested['p_random_holm'] <= LEVEL).sum() or 'none'} beat random sets of the same size."
    )


def gene_set_cautions(table: pd.DataFrame, n_random: int, flattered: Sequence[str] = ()) -> str:
    """Say what could mislead in `validate_gene_sets`. The `flattered` sets came from these studies."""
    tested, text = table[table["found"] > 0], ""
    if ((tested["auc_lower"] > 0.5) & ~tested["beats_chance"]).any():
        text += " An interval above 0.5 is not enough, since it makes no allowance for trying several sets."
    if len(held_back := tested.index[tested["auc_tuned"] > tested["auc_upper"].clip(lower=SLIGHT_AUC)]):
        text += (
            f" The fixed gamma is unfair to {listing([f'“{name}”' for name in held_back], NAMED)}: the AUC "
            "is clearly higher with a gamma that the pilot chose, as the table shows."
        )
    if len(tested) / (n_random + 1) > LEVEL:
        text += f" No set could beat random ones until `n_random` is at least {len(tested) / LEVEL:,.0f}."
    if thin := (table["coverage"] < 0.5).sum():
        text += f" Fewer than half the genes were found for {thin} of {len(table)}, which is a handicap."
    if flattered:
        text += f" Perhaps chosen on some of these patients, and so flattered: {plain('; '.join(flattered))}."
    return text


def methods(
    check: Check, outcome: str, tested: pd.DataFrame | None, *, n_shuffles: int, n_random: int, seed: int
) -> str:
    """Write the paragraph for a manuscript from the settings that were used."""
    pair, cut = check.pair, "midway between the two classes' mean leave-one-out scores"
    if (target := check.pilot.target_sensitivity) is not None:
        cut = f"from its leave-one-out scores, for an expected sensitivity of {100 * target:g}%"
    units = {"both cohorts": pair.units[0]}
    if pair.units[0] != pair.units[1]:
        units = dict(zip(_COHORTS, pair.units, strict=True))
    sentences = [
        f"A classifier of {_task(check, outcome)} was built on a pilot cohort of {check.pilot.size} samples "
        f"and tested on an independent cohort of {len(check.truth)}, following Gevaert et al. (BMC Cancer "
        "2008).",
        *(f"{UNITS[held]} This was done in {whose}." for whose, held in units.items() if held != "log"),
        f"The cohorts were matched on {_shared_genes(check)}"
        f"{'' if pair.by_probe else ', averaging rows of the same gene'}.",
        f"{_SCALED[pair.scaling]}{', and missing values set to those means' if any(pair.missing) else ''}.",
        _training(check, n_shuffles) if isinstance(check, Validation) else "The classifier was not refitted.",
        "The primary measure was the area under the ROC curve (AUC) in the independent cohort, taken to show "
        "discrimination if its 95% interval lay above 0.5. The interval was DeLong's, on the logit scale, "
        "widened where needed to an exact binomial bound from the smaller class, and to 0.5 unless a "
        "two-sided Wilcoxon rank-sum test was significant at 5%. The threshold was fixed in the pilot, "
        f"{cut}; calls at a threshold of zero are also reported. Proportions have Clopper-Pearson 95% "
        "intervals.",
    ]
    if names := [] if tested is None else list(tested.index[tested["found"] > 0]):
        probes = ", taking for each gene the probe that varied most in the pilot" if pair.has_probes else ""
        sentences.append(
            f"A model was also built from each gene set ({listing(names)}){probes}, and compared with "
            f"{n_random:,} random sets of the same size; p-values were corrected by Holm's method."
        )
    if names or not pair.by_probe:
        updated = current_symbols([], hgnc=pair.hgnc).used_hgnc
        sentences.append(f"Gene symbols were matched by {'the HGNC table' if updated else 'spelling alone'}.")
    return " ".join([*sentences, f"Analyses used markercheck {__version__} with seed {seed}."])


def _training(check: Validation, n_shuffles: int) -> str:
    recipe, kept = check.recipe, "all"
    if recipe.n_genes < len(check.pair.pilot):
        kept = f"the top {recipe.n_genes:,}"
    strongest = check.genes["symbol"].fillna(check.genes.index.to_series()).unique()[:NAMED]
    tuning = f", chosen from {GAMMAS[0]:g} to {GAMMAS[-1]:g} by leave-one-out squared error in the pilot"
    return (
        "Genes were ranked in the pilot by the Wilcoxon rank-sum test (ties in alphabetical order) and "
        f"{kept} kept, led by {listing(list(strongest))}. A least-squares support vector machine with "
        f"{'a linear' if recipe.kernel == 'linear' else 'a radial basis'} kernel (gamma "
        f"{recipe.gamma:g}{'' if check.tuning_scores is None else tuning}) was trained on the pilot, whose "
        "leave-one-out estimate repeated selection and scaling in every fold. It was compared with models "
        f"rebuilt on {n_shuffles:,} shuffles of the pilot's labels."
    )


def _rows(check: Check, count: int) -> str:
    return f"{count:,} {'probe' if check.pair.has_probes else 'gene'}{'s' * (count > 1)}"


def _task(check: Check, outcome: str) -> str:
    return f"{plain(outcome)} ({plain(check.positive)} against {plain(check.negative)})"


def _shared_genes(check: Check) -> str:
    whose = "pilot" if isinstance(check, Validation) else "classifier"
    return f"{len(check.pair.pilot):,} of the {whose}'s {_rows(check, check.pair.n_in_pilot)}"
