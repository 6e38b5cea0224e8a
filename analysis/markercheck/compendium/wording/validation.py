"""The verdict of the independent-validation report, and the summary of a test of gene sets."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from ...errors import unknown_name
from ...expression.chance import seconds_to_fit
from ...expression.classifier import Classifier, ClassifierTest
from ...expression.metrics import FEWEST, LEVEL
from ...expression.result import Validation
from ...expression.several_sets import GeneSets, as_gene_sets
from ...io.expression import Expression
from ...io.measurements import UNITS
from ...levels import level_key
from ..text import interval, listing, number, p_value, percent, plain

SMALL_CLASS = 10
# An AUC under this is of little use, however sure it is.
SLIGHT_AUC = 0.6
# How many genes or gene sets a sentence names.
NAMED = 3

Check = Validation | ClassifierTest


def check_labels(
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
        origin = (
            "From the same collection as the pilot."
            if cohort.description == described != ""
            else cohort.description
        )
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
    if isinstance(check, ClassifierTest):
        text = f"The cohort has {genes_found(check)}."
        return text + f" Missing values ({check.missing.mean():.1%}) take their gene's mean." * bool(
            check.missing.any()
        )
    pair, text = check.pair, f"The analysis rests on {shared_genes(check)}."
    if pair.n_unusable:
        text += f" Shared, but left out as constant or mostly missing in the pilot: {pair.n_unusable:,}."
    if any(pair.missing):
        shares = "{:.1%} of the pilot, {:.1%} of the independent cohort".format(*pair.missing)
        text += f" Missing values ({shares}) take their gene's mean."
    return text


def share(right: float, total: float, lower: float, upper: float) -> str:
    """Write a count with its percentage and interval."""
    ends = interval(lower, upper, percentage=True)
    return f"{right:.0f} of {total:.0f} ({percent(right / total)}; 95% interval {ends})"


def _auc(auc: float, lower: float, upper: float) -> str:
    return f"{number(auc, 2)} (95% interval {interval(lower, upper, 2)})"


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


def _leading(check: Check, genes: pd.DataFrame) -> str:
    """Name the pilot's strongest genes, with their direction in both cohorts."""
    elsewhere = {1: "", -1: ", but not in the new samples", 0: ", but not in the new samples"}
    names = [
        f"{plain(gene.symbol if pd.notna(gene.symbol) else gene.Index)} "
        f"({'higher' if gene.pilot > 0 else 'lower'}"
        f"{elsewhere.get(np.sign(gene.pilot * gene.independent), '; not measured in the new samples')})"
        for gene in genes.head(NAMED).itertuples()
    ]
    return f"In the class *{plain(check.positive)}*, the pilot's leading genes are {', '.join(names)}."


def _calls(check: Check) -> str:
    result, target = check.at_threshold, check.pilot.target_sensitivity
    sensitivity, specificity = result.calls.loc["sensitivity"], result.calls.loc["specificity"]
    aim = "" if target is None else f" for a sensitivity of {100 * target:g}%"
    text = (
        f"At the threshold fixed in the pilot{aim}, its sensitivity for *{plain(check.positive)}* is "
        f"{share(*sensitivity)} and its specificity {share(*specificity)}."
    )
    if target is None and min(result.sensitivity, result.specificity) < 0.25:
        text += " **The threshold did not carry over:** it misses most of one class."
    elif target is not None and sensitivity["upper"] < target:
        text += " **That falls short of the target.**"
    if target is not None and target > (known := check.pilot.positives) / (known + 1):
        text += f" The pilot's {known} samples of that class are too few to aim so high."
    return text


def _cautions(check: Check, duplicates: pd.DataFrame | None) -> list[str]:
    cautions = []
    if isinstance(check, Validation):
        n_repeated, missing = check.pair.n_repeated, check.pair.missing[1]
    else:
        n_repeated, missing = check.n_repeated, check.missing.mean()
    if duplicates is not None and (suspects := duplicates["independent"].nunique()):
        cautions.append(
            f"**The cohorts may not be independent:** {suspects} of the new samples closely match a pilot "
            "sample, and a patient in both flatters the result."
        )
    if n_repeated:
        cautions.append(
            f"**The samples are not all independent:** {n_repeated} patients have one in each class, which "
            "the intervals and p-values do not allow for."
        )
    if check.scaling == "pilot" and check.scale_check.mismatched:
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
    if isinstance(check, ClassifierTest) and (check.missing == 1).any():
        cautions.append(f"The new cohort has only {genes_found(check)}.")
    if missing > 0.2:
        cautions.append(f"{percent(missing)} of the new cohort's values were missing and filled in.")
    if isinstance(check, Validation) and len(check.pair.pilot) < check.pair.n_in_pilot / 10:
        cautions.append(
            f"Only {shared_genes(check)} could be used; check how the two cohorts name their genes."
        )
    size, name = min((check.truth.sum(), check.positive), ((~check.truth).sum(), check.negative))
    if size < SMALL_CLASS:
        cautions.append(
            f"The class *{plain(name)}* has only {size} of the new samples, so little is known of it."
        )
    return cautions


def verdict(
    check: Check,
    outcome: str,
    genes: pd.DataFrame,
    duplicates: pd.DataFrame | None = None,
    sets: str = "",
    caveat: str | None = None,
) -> str:
    """Say what was asked, the answer, its size and what could undo it. `sets` is on the gene sets."""
    doubts = [plain(caveat)] * bool(caveat) + _cautions(check, duplicates)
    pilot = check.pilot
    parts = [
        f"**Question:** does a classifier of {_size(check)}, built on {pilot.size:,} "
        f"pilot samples, predict {task_in_words(check, outcome)} in {len(check.truth):,} new ones?",
        _answer(check),
        f"**Size:** the AUC is {_auc(check.auc, *check.auc_interval)}, where 0.5 is chance; leave-one-out in "
        f"the pilot had given {number(pilot.leave_one_out_auc, 2)}. {_calls(check)} {_leading(check, genes)}",
        f"**Gene sets:** {sets}" * bool(sets),
        " ".join(["**How sure:** one cohort is one test, and speaks only for patients like these.", *doubts]),
    ]
    return "\n\n".join(filter(None, parts))


def gene_sets_in_brief(table: pd.DataFrame, own: Sequence[str], flattered: Sequence[str] = ()) -> str:
    """Sum up `validate_gene_sets` for the verdict: the user's `own` sets by name, or else the best one."""
    tested = table[table["found"] > 0].sort_values("auc", ascending=False, kind="stable")
    if tested.empty:
        return f"no gene of {listing(table.index, NAMED)} is in both cohorts."
    mine = tested[tested.index.isin(own)]
    named = mine.head(NAMED) if len(mine) else tested.head(1)
    aucs = [
        f"{number(row.auc, 2)} for “{plain(row.Index)}”"
        + " (perhaps chosen on these patients)" * (row.Index in flattered)
        for row in named.itertuples()
    ]
    lead = "the AUC is" if len(named) == len(mine) or len(tested) == 1 else "the best AUC is"
    return (
        f"{lead} {', '.join(aucs)}. Of {len(tested)} tested, {tested['beats_chance'].sum() or 'none'} beat "
        f"chance and {(tested['p_random_holm'] <= LEVEL).sum() or 'none'} beat random sets of the same size."
    )


def gene_sets(table: pd.DataFrame, n_random: int, flattered: Sequence[str] = ()) -> str:
    """Sum up a result of `validate_gene_sets`. The `flattered` sets were derived from these studies."""
    tested = table[table["found"] > 0]
    if tested.empty:
        return "No gene of any set is in both cohorts. Probes need a platform table to give them symbols."

    def winners(won: pd.Series) -> str:
        names = tested.index[won]
        if 0 < len(names) <= NAMED:
            return listing([f"“{name}”" for name in names])
        return f"{len(names) or 'none'} of the {len(tested)}"

    best = tested.nlargest(NAMED, "auc")
    aucs = [
        f"{_auc(row.auc, row.auc_lower, row.auc_upper)} for “{plain(row.Index)}”" for row in best.itertuples()
    ]
    text = (
        f"{'The highest AUCs are' if len(tested) > NAMED else 'The AUC is'} {'; '.join(aucs)}. "
        f"Allowing for the number of sets, an AUC above chance was shown for "
        f"{winners(tested['beats_chance'])}. Random sets of the same size were beaten by "
        f"{winners(tested['p_random_holm'] <= LEVEL)}."
    )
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


def genes_found(check: ClassifierTest) -> str:
    """Say how many of a saved classifier's genes the cohort has."""
    return f"{(check.missing < 1).sum():,} of the classifier's {_size(check)}"


def _size(check: Check) -> str:
    size = len(check.differences)
    return f"{size:,} {'probe' if check.has_probes else 'gene'}{'s' * (size > 1)}"


def task_in_words(check: Check, outcome: str) -> str:
    """Name the outcome and its two classes."""
    return f"{plain(outcome)} ({plain(check.positive)} against {plain(check.negative)})"


def shared_genes(check: Validation) -> str:
    """Say how many of the pilot's genes or probes could be used."""
    pair = check.pair
    return (
        f"{len(pair.pilot):,} of the pilot's {pair.n_in_pilot:,} {'probes' if pair.has_probes else 'genes'}"
    )
