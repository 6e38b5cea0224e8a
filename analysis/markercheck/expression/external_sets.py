"""Matches two cohorts' markers, and puts each gene set to the test in the independent cohort."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import pandas as pd

from ..cohort import Cohort
from ..datasets.gene_sets import GeneSets, as_gene_sets
from ..datasets.symbols import current_symbols
from ..display import Shown
from ..errors import InputError
from ..multiplicity import holm
from ..parallel import Seed
from ..survival.external import ExternalTest, Training, validate_added_value
from ..survival.transfer import other_platform

ALL_MARKERS = "All shared markers"
_SIDES = ["training", "independent"]


@dataclass(frozen=True, eq=False, repr=False)
class ExternalSets(Shown):
    """The result of `external_gene_sets`.

    Attributes
    ----------
    table : DataFrame
        A row a set: genes ``listed``; markers ``found`` in both cohorts and ``selected``; the ``clinical``
        and ``combined`` c-index; the ``gain`` with ``lower`` and ``upper`` limits; ``p``; ``p_holm``,
        corrected for the sets tested; and ``overlap``, the studies in use that helped to derive the set.
    tests : dict of ExternalTest
        For each set of which a gene was found.
    columns : DataFrame
        Every clinical variable and every marker asked for, by its name in the ``training`` and in the
        ``independent`` cohort. One name is missing where a column has no counterpart.
    """

    table: pd.DataFrame
    tests: dict[str, ExternalTest]
    columns: pd.DataFrame

    @property
    def best(self) -> str:
        """The set with the smallest p-value, of those that kept a marker and are not from these cohorts."""
        tested = self.table.dropna(subset="p")
        # Values above 1 put the flagged sets after the others, and the empty ones last.
        return tested["p"].where(tested["overlap"] == "", 2).where(tested["selected"] > 0, 3).idxmin()

    @property
    def unused(self) -> list[str]:
        """The columns that could not be used, as only one cohort has them."""
        alone = self.columns[self.columns.isna().any(axis=1)]
        return [name for name in alone.to_numpy().ravel() if pd.notna(name)]

    def _summary(self) -> str:
        tested = f"Added value in an independent cohort; {len(self.tests)} of {len(self.table)} sets tested."
        return tested + f" Columns that only one cohort has: {len(self.unused):,}." * bool(self.unused)

    def _table(self) -> pd.DataFrame:
        return self.table


def _genes(names: Iterable[str], hgnc: bool) -> dict[str, str]:
    """Give each name's current symbol, or the name itself in capitals."""
    symbols = current_symbols(names).current.dropna().to_dict() if hgnc else {}
    return {name: symbols.get(name, str(name).strip().upper()) for name in names}


def _pair_up(old: tuple[str, ...], new: tuple[str, ...], genes: dict[str, str]) -> pd.DataFrame:
    """Give every column a row with its gene and counterpart. One gene may have several, as p53 and TP53."""
    partners = {name: name for name in set(old).intersection(new)}
    for keys in (_genes(genes, False), genes):
        free: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, names in enumerate((set(old) - set(partners), set(new) - set(partners.values()))):
            for name in sorted(names, key=lambda name: (name != genes[name], name)):
                free[keys[name]][side].append(name)
        partners |= {ours[0]: theirs[0] for ours, theirs in free.values() if ours and theirs}
    taken = set(partners.values())
    rows = [(genes[name], name, partners.get(name)) for name in old]
    alone = [(genes[name], None, name) for name in new if name not in taken]
    return pd.DataFrame([*rows, *alone], columns=["gene", "training", "independent"])


def external_gene_sets(
    training: Training,
    independent: Cohort,
    gene_sets: GeneSets | None = None,
    *,
    studies: Iterable[str] = (),
    selection: Literal["lasso"] | None = "lasso",
    scaling: Literal["cohort", "training"] | None = None,
    horizon: float | None = None,
    ties: str = "breslow",
    rng: Seed = 0,
) -> ExternalSets:
    """Run `validate_added_value` with each gene set as the molecular block.

    Parameters
    ----------
    training, independent : Cohort
        Their markers are matched by name, in any letter case. With gene sets, those left over are matched
        by current symbol, where HGNC knows them. Models in place of `training` are tested as they stand.
    gene_sets : dict, optional
        Lists of symbols, as from `read_gmt`, or the sets of `load_gene_sets`. A set takes every marker that
        stands for one of its genes. By default all the markers form one block.
    studies : list of str
        The studies in use, such as ``"TCGA"``, to flag the sets that were derived from them. They are taken
        to be different platforms, unless `scaling` is set.
    selection, scaling, horizon, ties, rng
        As for `validate_added_value`.
    """
    validate = partial(validate_added_value, selection=selection, horizon=horizon, ties=ties, rng=rng)
    if not isinstance(training, Cohort):
        if gene_sets is not None:
            raise InputError("Gene sets need a training cohort to be fitted in. Leave them out.")
        test = validate(training, independent, scaling=scaling)
        counts = dict.fromkeys(("listed", "found", "selected"), len(test.markers))
        return _corrected(
            {ALL_MARKERS: {**counts, "overlap": "", **test._table().iloc[0]}}, {ALL_MARKERS: test}, []
        )
    hgnc, in_use = gene_sets is not None, {study.upper() for study in studies}
    blocks = as_gene_sets({ALL_MARKERS: training.molecular} if gene_sets is None else gene_sets)
    in_sets = [gene for gene_set in blocks.values() for gene in gene_set.genes]
    genes = _genes([*training.molecular, *independent.molecular, *in_sets], hgnc)
    pairs = _pair_up(training.molecular, independent.molecular, genes)
    asked = pd.Series(not hgnc, pairs.index)
    clinical, rows, tests = independent.resolve(training.clinical), {}, {}
    shared = pairs.dropna()
    new = independent.data[shared["independent"]].set_axis(shared["training"], axis=1)
    if scaling is None and (in_use or other_platform(training.data[new.columns], new)):
        scaling = "cohort"  # Settled for all sets, since a small one's own genes might not show it.
    for name, gene_set in blocks.items():
        listed = {gene: genes[gene] for gene in gene_set.genes}
        members = pairs["gene"].isin(listed.values())
        asked, found = asked | members, pairs[members].dropna()
        overlap = ", ".join(sorted(in_use.intersection(gene_set.derived_from)))
        rows[name] = row = {"listed": len(listed), "found": len(found), "overlap": overlap}
        if len(found):
            markers = tuple(found["training"])
            data = independent.data[[*clinical, *found["independent"]]]
            data.columns = [*clinical, *markers]
            terms = {name: term for name, term in independent.terms.items() if name in data}
            renamed = replace(
                independent, data=data, clinical=tuple(clinical), molecular=markers, terms=terms
            )
            tests[name] = test = validate(training.select(data.columns), renamed, scaling=scaling)
            row |= {"selected": len(test.markers), **test._table().iloc[0]}
    if not tests:
        raise InputError("No set has a marker that both cohorts measured. Check that their names agree.")
    record = [(name if name in clinical else None, name) for name in independent.clinical]
    return _corrected(rows, tests, [*record, *pairs.loc[asked, _SIDES].to_numpy().tolist()])


def _corrected(rows: dict[str, dict], tests: dict[str, ExternalTest], names: list) -> ExternalSets:
    table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="gene_set"))
    table = table.assign(p_holm=holm(table["p"]), overlap=table.pop("overlap"))
    return ExternalSets(table, tests, pd.DataFrame(names, columns=_SIDES))
