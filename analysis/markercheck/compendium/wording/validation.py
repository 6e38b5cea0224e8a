"""The verdict and methods of the independent-validation report, and the summary of a test of gene sets."""

import pandas as pd

from ... import __version__
from ...datasets.symbols import current_symbols
from ...expression.metrics import FEWEST, LEVEL
from ...expression.validation import GAMMAS, Validation
from ...shuffle.engine import ShuffleTest
from ..text import interval, number, percent, plain

SMALL_CLASS = 10
# An AUC under this is of little use, however sure it is.
SLIGHT_AUC = 0.6


def share(right: float, total: float, lower: float, upper: float) -> str:
    """Write a count with its percentage and interval."""
    ends = interval(lower, upper, percentage=True)
    return f"{right:.0f} of {total:.0f} ({percent(right / total)}; 95% interval {ends})"


def _answer(check: Validation) -> str:
    lower, upper = check.auc_interval
    if check.finding == "yes":
        slight = ", though perhaps only slightly" if lower < SLIGHT_AUC else ""
        return f"**Yes: it ranks the new samples better than chance{slight}.**"
    if check.finding == "no":
        return (
            "**No: it ranks the new samples the wrong way round.** Check how each cohort codes its classes."
        )
    if min(check.truth.sum(), (~check.truth).sum()) < FEWEST:
        return f"**This was not shown.** No ranking can show it with fewer than {FEWEST} samples in a class."
    return (
        "**This was not shown.** That does not prove the genes useless: the data leave room for an AUC "
        f"of up to {number(upper, 2)}."
    )


def _calls(check: Validation) -> str:
    result, target = check.at_threshold, check.target_sensitivity
    sensitivity, specificity = result.calls.loc["sensitivity"], result.calls.loc["specificity"]
    aim = "" if target is None else f" for a sensitivity of {100 * target:g}%"
    text = (
        f"At the threshold fixed in the pilot{aim}, its sensitivity for *{plain(check.positive)}* was "
        f"{share(*sensitivity)} and its specificity {share(*specificity)}."
    )
    if target is None and min(result.sensitivity, result.specificity) < 0.25:
        text += " **The threshold did not carry over:** it misses most of one class."
    elif target is not None and sensitivity["upper"] < target:
        text += " **That falls short of the target.**"
    if target is not None and target > (known := check.pilot_truth.sum()) / (known + 1):
        text += f" The pilot's {known} samples of that class are too few to aim so high."
    return text


def verdict(check: Validation, label: str, duplicates: pd.DataFrame | None, caveat: str | None = None) -> str:
    """Say what was asked, the answer, its size, how sure it is and what could undo it."""
    cautions = [plain(caveat)] if caveat else []
    if duplicates is not None and (suspects := duplicates["independent"].nunique()):
        cautions.append(
            f"**The cohorts may not be independent:** {suspects} of the new samples closely match a pilot "
            "sample, and a patient in both flatters the result."
        )
    if check.pair.n_repeated:
        cautions.append(
            f"**Samples are counted as if each were a patient,** but {check.pair.n_repeated} come from a "
            "patient already counted. Intervals and p-values are then too sure: keep one sample a patient."
        )
    if check.pair.scaling == "pilot" and check.pair.scale_check.mismatched:
        cautions.append(
            "The cohorts are on different scales and were left so; the calls may reflect only that."
        )
    if check.pair.missing[1] > 0.2:
        cautions.append(
            f"{percent(check.pair.missing[1])} of the new cohort's values were missing and filled in."
        )
    if len(check.pair.pilot) < check.pair.n_in_pilot / 10:
        cautions.append(
            f"Only {shared_genes(check)} could be used; check how the two cohorts name their genes."
        )
    size, name = min((check.truth.sum(), check.positive), ((~check.truth).sum(), check.negative))
    if size < SMALL_CLASS:
        cautions.append(
            f"The class *{plain(name)}* has only {size} of the new samples, so little is known of it."
        )
    return (
        f"Does a classifier built on {len(check.pilot_truth)} pilot samples predict {_task(check, label)} in "
        f"{len(check.truth)} new ones? {_answer(check)} The AUC was {number(check.auc, 2)} (95% interval "
        f"{interval(*check.auc_interval, 2)}), where 0.5 is chance; leave-one-out in the pilot had given "
        f"{number(check.leave_one_out.auc, 2)}.\n\n{_calls(check)} "
        f"At a threshold of zero, as in Gevaert et al., its accuracy was {percent(check.accuracy)}, where "
        f"always guessing the commoner class scores {percent(check.majority_rate)}.\n\n{' '.join(cautions)}"
    )


def gene_sets(table: pd.DataFrame, n_random: int) -> str:
    """Sum up a result of `validate_gene_sets`."""
    tested = table[table["found"] > 0]
    if tested.empty:
        return "No gene of any set is in both cohorts. Probes need a platform table to give them symbols."

    def winners(won: pd.Series) -> str:
        names = tested.index[won]
        if 0 < len(names) <= 3:
            return " and ".join(f"*{plain(name)}*" for name in names)
        return f"{len(names) or 'none'} of the {len(tested)}"

    text = (
        f"With a correction for the number of sets tested, an AUC above chance was shown for "
        f"{winners(tested['beats_chance'])}. Random sets of the same size were beaten by "
        f"{winners(tested['p_random_holm'] <= LEVEL)}."
    )
    if len(tested) / (n_random + 1) > LEVEL:
        text += (
            f" No set could pass that second test until `n_random` is at least {len(tested) / LEVEL:,.0f}."
        )
    if thin := (table["coverage"] < 0.5).sum():
        text += f" Fewer than half the genes were found for {thin} of {len(table)}, which is a handicap."
    return text


def methods(
    check: Validation, label: str, luck: ShuffleTest, tested: pd.DataFrame | None, *, n_random: int, seed: int
) -> str:
    """Write the paragraph for a manuscript from the settings that were used."""
    pair, recipe = check.pair, check.recipe
    selection = f"The cohorts were matched on {shared_genes(check)}"
    if not pair.by_probe:
        selection += ", averaging rows of the same gene"
    if recipe.n_genes < len(pair.pilot):
        selection += (
            ". These were ranked in the pilot by the Wilcoxon rank-sum test (ties in alphabetical order) "
            f"and the top {recipe.n_genes:,} kept"
        )
    scaling = {
        "pilot": "Both cohorts were standardised with the pilot's means and standard deviations",
        "cohort": "Each cohort was standardised with its own means and standard deviations, without labels",
    }
    tuning = f", chosen from {GAMMAS[0]:g} to {GAMMAS[-1]:g} by leave-one-out squared error in the pilot"
    cut = "midway between the two classes' mean leave-one-out scores"
    if (target := check.target_sensitivity) is not None:
        cut = f"from its leave-one-out scores, for an expected sensitivity of {100 * target:g}%"
    sets, n_sets = "", 0 if tested is None else (tested["found"] > 0).sum()
    if n_sets:
        probes = ", taking for each gene the probe that varied most in the pilot" if pair.has_probes else ""
        sets = (
            f"A model was also built from each gene set ({n_sets} in all){probes}, and compared with "
            f"{n_random:,} random sets of the same size; p-values were corrected by Holm's method. "
        )
    if n_sets or not pair.by_probe:
        updated = current_symbols([], hgnc=pair.hgnc).used_hgnc
        sets += f"Gene symbols were matched {'through the HGNC table' if updated else 'by spelling alone'}. "
    return (
        f"A classifier of {_task(check, label)} was built on a pilot "
        f"cohort of {len(check.pilot_truth)} samples and tested on an independent cohort of "
        f"{len(check.truth)}, following Gevaert et al. (BMC Cancer 2008). {selection}. "
        f"{scaling[pair.scaling]}{', and missing values set to those means' if any(pair.missing) else ''}. A "
        "least-squares support vector machine with "
        f"{'a linear' if recipe.kernel == 'linear' else 'a radial basis'} kernel (gamma "
        f"{recipe.gamma:g}{'' if check.tuning_scores is None else tuning}) was trained on the pilot, whose "
        "leave-one-out estimate repeated selection and scaling in every fold. The primary measure was the "
        "area under the ROC curve (AUC) in the independent cohort, taken to show discrimination if its 95% "
        "interval lay above 0.5. The interval was DeLong's, on the logit scale, widened where needed to an "
        "exact binomial bound from the smaller class, and to 0.5 unless a two-sided Wilcoxon rank-sum test "
        f"was significant at 5%. The threshold was fixed in the pilot, {cut}; calls at a threshold of zero "
        "are also reported. Proportions have Clopper-Pearson 95% intervals. The AUC was compared with that "
        f"of models rebuilt on {len(luck.null_distribution):,} shuffles of the pilot's labels. {sets}"
        f"Analyses used markercheck {__version__} with seed {seed}."
    )


def _task(check: Validation, label: str) -> str:
    return f"*{plain(label)}* ({plain(check.positive)} against {plain(check.negative)})"


def shared_genes(check: Validation) -> str:
    """Say how many of the pilot's genes or probes could be used."""
    pair = check.pair
    return (
        f"{len(pair.pilot):,} of the pilot's {pair.n_in_pilot:,} {'probes' if pair.has_probes else 'genes'}"
    )
