"""The independent-validation report's paragraph of methods, ready for a manuscript."""

import pandas as pd

from ... import __version__
from ...datasets.symbols import current_symbols
from ...expression.classifier import ClassifierTest
from ...expression.result import GAMMAS, Validation
from ...io.measurements import UNITS
from ...shuffle.engine import ShuffleTest
from ..text import listing
from .validation import NAMED, Check, genes_found, shared_genes, task_in_words

_SCALED = {
    "pilot": "Both cohorts were standardised with the pilot's means and standard deviations",
    "cohort": "Each cohort was standardised with its own means and standard deviations, without labels",
}


def methods(
    check: Validation,
    outcome: str,
    luck: ShuffleTest,
    tested: pd.DataFrame | None,
    *,
    n_random: int,
    seed: int,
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
    if strongest := list(check.genes["symbol"].dropna().unique()[:NAMED]):
        selection += f", led by {listing(strongest)}"
    tuning = f", chosen from {GAMMAS[0]:g} to {GAMMAS[-1]:g} by leave-one-out squared error in the pilot"
    sets, names = "", [] if tested is None else list(tested.index[tested["found"] > 0])
    if names:
        probes = ", taking for each gene the probe that varied most in the pilot" if pair.has_probes else ""
        sets = (
            f"A model was also built from each gene set ({listing(names)}){probes}, and compared with "
            f"{n_random:,} random sets of the same size; p-values were corrected by Holm's method. "
        )
    if names or not pair.by_probe:
        updated = current_symbols([], hgnc=pair.hgnc).used_hgnc
        sets += f"Gene symbols were matched {'through the HGNC table' if updated else 'by spelling alone'}. "
    return (
        f"A classifier of {task_in_words(check, outcome)} was built on a pilot "
        f"cohort of {len(check.pilot_truth)} samples and tested on an independent cohort of "
        f"{len(check.truth)}, following Gevaert et al. (BMC Cancer 2008). {_logged(pair.units)}{selection}. "
        f"{_SCALED[pair.scaling]}{', and missing values set to those means' if any(pair.missing) else ''}. A "
        "least-squares support vector machine with "
        f"{'a linear' if recipe.kernel == 'linear' else 'a radial basis'} kernel (gamma "
        f"{recipe.gamma:g}{'' if check.tuning_scores is None else tuning}) was trained on the pilot, whose "
        f"leave-one-out estimate repeated selection and scaling in every fold. {_judging(check)} The AUC was "
        f"compared with that of models rebuilt on {len(luck.null_distribution):,} shuffles of the pilot's "
        f"labels. {sets}Analyses used markercheck {__version__} with seed {seed}."
    )


def methods_for_saved(check: ClassifierTest, outcome: str) -> str:
    """Write the paragraph for a manuscript on the test of a saved classifier."""
    return (
        f"A linear classifier of {task_in_words(check, outcome)}, built earlier on "
        f"{check.pilot.size} pilot samples, was tested without refitting on an "
        f"independent cohort of {len(check.truth)}, which had {genes_found(check)}. {_logged(check.units)}"
        f"{_SCALED[check.scaling]}{', and gaps filled with those means' if check.missing.any() else ''}. "
        f"{_judging(check)} Analyses used markercheck {__version__}."
    )


def _logged(units: tuple[str, str]) -> str:
    whose = {"the pilot": units[0], "the independent cohort": units[1]}
    if units[0] == units[1]:
        whose = {"both cohorts": units[0]}
    return "".join(
        f"In {name}, the{UNITS[held].removeprefix('The')} " for name, held in whose.items() if held != "log"
    )


def _judging(check: Check) -> str:
    cut = "midway between the two classes' mean leave-one-out scores"
    if (target := check.pilot.target_sensitivity) is not None:
        cut = f"from its leave-one-out scores, for an expected sensitivity of {100 * target:g}%"
    return (
        "The primary measure was the area under the ROC curve (AUC) in the independent cohort, taken to show "
        "discrimination if its 95% interval lay above 0.5. The interval was DeLong's, on the logit scale, "
        "widened where needed to an exact binomial bound from the smaller class, and to 0.5 unless a "
        "two-sided Wilcoxon rank-sum test was significant at 5%. The threshold was fixed in the pilot, "
        f"{cut}; calls at a threshold of zero are also reported. Proportions have Clopper-Pearson 95% "
        "intervals."
    )
