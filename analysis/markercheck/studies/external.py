"""Added value in an independent cohort: fit on one, freeze, and test on the other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object
from scipy.special import ndtr

from ..cohort import Cohort
from ..display import Shown
from ..errors import InputError, check_choice, name_some
from ..expression.duplicates import FEWEST_GENES, find_duplicates
from ..expression.signatures import holm
from ..io.expression import Expression
from ..io.symbols import current_symbols
from ..survival.concordance import concordance
from ..survival.cox import fit_cox
from ..survival.gain import Gain
from ..survival.horizon import PredictionCheck, check_predictions, event_probability
from ..survival.lasso import lasso_select
from ..survival.problem import Seed, linear_predictor

MOST_COMPARED = 4000


@dataclass(frozen=True, eq=False, repr=False)
class ExternalTest(Shown):
    """Two frozen models, and how they rank the patients of an independent cohort.

    Attributes
    ----------
    gain : Gain
        Its standard error comes from the independent patients alone, as the models are fixed.
    coefficients : Series
        The frozen combined model; per standard deviation for markers that were rescaled.
    risks : dict of ndarray
        Each model's risks for the training patients, then the independent ones.
    """

    training: Cohort
    independent: Cohort
    gain: Gain
    coefficients: pd.Series
    risks: dict[str, np.ndarray]

    @property
    def selected(self) -> list[str]:
        """The molecular columns in the frozen model."""
        return list(
            self.coefficients.index[self.training.column_mask("molecular") & (self.coefficients != 0)]
        )

    @property
    def pvalue(self) -> float:
        """The one-sided test that the combined model has the higher c-index."""
        return float(ndtr(-self.gain.value / self.gain.standard_error)) if self.gain.standard_error else 1.0

    def predictions(self, horizon: float) -> dict[str, PredictionCheck]:
        """Check both models' chances of the event, with the baseline hazard frozen too."""
        old, new = self.training, self.independent
        if old.strata is not None:
            raise InputError(
                "A stratified model has no one baseline hazard, so gives no chances. Leave out the horizon."
            )
        if not 1 / 8 < old.time.max() / new.time.max() < 8:
            raise InputError(
                f"Follow-up runs to {old.time.max():g} in one cohort and {new.time.max():g} in the other, "
                "so their times seem to be in different units. Convert one of them."
            )
        padded = Cohort(
            pd.DataFrame(), np.pad(old.time, (0, len(new))), np.pad(old.event, (0, len(new))), (), ()
        )
        is_old = np.arange(len(padded)) < len(old)
        return {
            name: check_predictions(
                new.time,
                new.event,
                event_probability(padded, risk, horizon, is_old)[~is_old],
                horizon=horizon,
            )
            for name, risk in self.risks.items()
        }

    def _summary(self) -> str:
        return f"Frozen models in {len(self.independent)} new patients; markers kept: {len(self.selected)}."

    def _table(self) -> pd.DataFrame:
        return self.gain._table().assign(p=self.pvalue)


def _standardised(cohort: Cohort, markers: list[str]) -> Cohort:
    values = cohort.data[markers]
    within = values.groupby(np.zeros(len(cohort)) if cohort.strata is None else cohort.strata)
    scores = (values - within.transform("mean")) / within.transform("std").replace(0, np.inf).fillna(np.inf)
    return replace(
        cohort, data=pd.concat([cohort.data.drop(columns=markers), scores], axis=1)[cohort.data.columns]
    )


def _refuse_unlike(training: Cohort, independent: Cohort) -> None:
    ids = [cohort.data.index for cohort in (training, independent)]
    if all(index.name not in (None, "data row") for index in ids) and len(
        shared := ids[0].astype(str).intersection(ids[1].astype(str))
    ):
        raise InputError(
            f"{len(shared)} patient ids are in both cohorts ({name_some(shared, 3)}), so the test would not "
            "be independent. Remove them from one cohort, or give different patients different ids."
        )
    old, new = (cohort.data.select_dtypes("number") for cohort in (training, independent))
    old, new = old.align(new, join="inner", axis=1)
    apart = ((new.mean() - old.mean()).abs() > 5 * old.std()) | (new.std() > 8 * old.std())
    if (apart := apart | ((old.std() > 8 * new.std()) & (new.nunique() > 2))).any():
        raise InputError(
            f"{name_some(apart.index[apart])}: the cohorts seem to use different units, so the frozen "
            "weights would not carry over. Convert one of them or, for markers, set scaling to 'cohort'."
        )


def with_clinical_record(cohort: Cohort) -> Cohort:
    """Leave out patients with a clinical gap, in whom a marker would earn credit for merely tracking it."""
    gaps = cohort.data[list(cohort.clinical)].isna().any(axis=1).to_numpy()
    return _without(cohort, gaps, "Clinical value missing")


def _without(cohort: Cohort, unwanted: np.ndarray, reason: str) -> Cohort:
    if not unwanted.any():
        return cohort
    left_out = [*map(tuple, cohort.exclusions.to_numpy()), (reason, unwanted.sum())]
    return replace(cohort.take(~unwanted), exclusions=pd.DataFrame(left_out, columns=["reason", "patients"]))


def validate_added_value(
    training: Cohort,
    independent: Cohort,
    *,
    selection: Literal["lasso"] | None = "lasso",
    scaling: Literal["cohort", "training"] = "cohort",
    ties: str = "breslow",
    rng: Seed = 0,
) -> ExternalTest:
    """Fit a clinical and a combined Cox model on one cohort, and compare them on another.

    The independent outcomes are used only to score the frozen models.

    Parameters
    ----------
    training, independent : Cohort
        The second must have all the variables of the first. Those of its patients who lack a clinical
        value are left out.
    selection : {"lasso", None}
        LASSO selects and shrinks the markers, leaving the clinical variables unpenalised. None keeps all.
    scaling : {"cohort", "training"}
        "cohort" standardises each continuous marker within each cohort and stratum, as different
        platforms need. "training" takes the values as they are, for one assay used throughout.
    ties, rng
        As for `lasso_select`.
    """
    check_choice("selection", selection, ("lasso", None))
    check_choice("scaling", scaling, ("cohort", "training"))
    if not training.molecular:
        raise InputError("There is no molecular variable whose added value could be tested.")
    independent = with_clinical_record(independent.select(training.data.columns))
    if scaling == "cohort":
        levels = training.data[list(training.molecular)].select_dtypes("number").nunique()
        continuous = list(
            levels.index[levels > 2].intersection(independent.data.select_dtypes("number").columns)
        )
        training, independent = (_standardised(cohort, continuous) for cohort in (training, independent))
    _refuse_unlike(training, independent)

    clinical = fit_cox(training.select("clinical"), ties).coefficients
    clinical = clinical.reindex(training.design.columns, fill_value=0.0)
    model = (
        lasso_select(training, unpenalised="clinical", ties=ties, rng=rng)
        if selection
        else fit_cox(training, ties)
    )
    combined = model.coefficients if model.coefficients[training.column_mask("molecular")].any() else clinical
    matrix = np.vstack([training.design.matrix, training.encoder.apply(independent.data).matrix])
    centre = np.nanmean(training.design.matrix, axis=0)
    risks = {
        name: linear_predictor(matrix, centre, coefficients.to_numpy())
        for name, coefficients in (("clinical", clinical), ("combined", combined))
    }
    without, with_markers = (
        concordance(independent.time, independent.event, risk[len(training) :], strata=independent.strata)
        for risk in risks.values()
    )
    error = float(np.linalg.norm(with_markers.influence - without.influence))
    return ExternalTest(
        training, independent, Gain(without.value, with_markers.value, error), combined, risks
    )


def _by_symbol(cohort: Cohort) -> pd.Series:
    """Find the marker for each current symbol; of several, the one spelt so, or else the first by name."""
    symbols = current_symbols(sorted(cohort.molecular)).current.dropna()
    symbols = symbols.iloc[np.argsort(symbols.index != symbols.to_numpy(), kind="stable")].drop_duplicates()
    return pd.Series(symbols.index, symbols.to_numpy())


@dataclass(frozen=True, eq=False, repr=False)
class ExternalSets(Shown):
    """The result of `external_gene_sets`.

    Attributes
    ----------
    table : DataFrame
        A row a set: genes ``listed``, ``found`` in both cohorts and ``selected``; the ``clinical`` and
        ``combined`` c-index; the ``gain`` with ``lower`` and ``upper`` limits; ``p``; ``p_holm``, corrected
        for the sets tested; and ``overlap``, the studies in use that helped to derive the set.
    tests : dict of ExternalTest
        For each set of which a gene was found.
    """

    table: pd.DataFrame
    tests: dict[str, ExternalTest]

    def _summary(self) -> str:
        return f"Added value in an independent cohort; {len(self.tests)} of {len(self.table)} sets tested."

    def _table(self) -> pd.DataFrame:
        return self.table


def external_gene_sets(
    training: Cohort,
    independent: Cohort,
    gene_sets: Mapping[str, Iterable[str]],
    *,
    studies: Iterable[str] = (),
    **options: Any,
) -> ExternalSets:
    """Run `validate_added_value` with each gene set as the molecular block.

    Parameters
    ----------
    training, independent : Cohort
        Their markers are matched by name or, where HGNC knows them, by current symbol.
    gene_sets : dict
        Lists of symbols, as from `read_gmt`, or the sets of `load_gene_sets`.
    studies : list of str
        The studies in use, such as ``"TCGA"``, to flag the sets that were derived from them.
    **options
        As for `validate_added_value`.
    """
    old, new = _by_symbol(training), _by_symbol(independent)
    shared, in_use = old.index.intersection(new.index), {study.upper() for study in studies}
    clinical, rows, tests = independent.resolve(training.clinical), {}, {}
    for name, gene_set in gene_sets.items():
        symbols = current_symbols(getattr(gene_set, "genes", gene_set)).current
        found = shared[shared.isin(symbols)]
        overlap = ", ".join(sorted(in_use.intersection(getattr(gene_set, "derived_from", ()))))
        rows[name] = row = {"listed": len(symbols), "found": len(found), "overlap": overlap}
        if len(found):
            data = independent.data[[*clinical, *new[found]]].set_axis([*clinical, *old[found]], axis=1)
            renamed = replace(independent, data=data, clinical=tuple(clinical), molecular=tuple(old[found]))
            tests[name] = test = validate_added_value(training.select(data.columns), renamed, **options)
            row |= {"selected": len(test.selected), **test._table().iloc[0]}
    if not tests:
        raise InputError("No set has a marker that both cohorts measured. Check that their names agree.")
    table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="gene_set"))
    return ExternalSets(table.assign(p_holm=holm(table["p"]), overlap=table.pop("overlap")), tests)


def without_lookalikes(training: Cohort, independent: Cohort) -> Cohort:
    """Leave out independent patients whose measurements suggest that they are training patients too.

    Exact copies are found from three continuous variables up. Near copies are found from 30 markers up,
    among at most 4,000 patients. No outcome is used.
    """
    old, new = training.data.select_dtypes("number").align(
        independent.data.select_dtypes("number"), "inner", axis=1
    )
    alike = np.zeros(len(new), dtype=bool)
    if (old.nunique() > len(old) / 2).sum() >= 3:
        alike |= hash_pandas_object(new, index=False).isin(hash_pandas_object(old, index=False)).to_numpy()
    markers = old.columns.intersection(list(training.molecular))
    if len(markers) >= FEWEST_GENES and len(old) + len(new) <= MOST_COMPARED:
        # Positions serve as ids, and the training cohort's are negative so that none is shared.
        tables = old[markers].set_axis(range(-len(old), 0)), new[markers].reset_index(drop=True)
        pairs = find_duplicates(*(Expression(table.T, table[[]]) for table in tables))
        alike[[] if pairs is None else pairs["independent"].to_numpy(int)] = True
    if alike.mean() > 0.5:
        raise InputError("Most of the independent patients have the measurements of a training patient.")
    return _without(independent, alike, "Very like a training patient")
