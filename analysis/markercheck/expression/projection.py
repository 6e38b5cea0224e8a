"""Principal components of the pilot, with the independent cohort projected on to them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..errors import InputError, check_count
from ..io.expression import Expression
from ..standardising import mean_and_sd, standardise
from .labels import read_classes
from .pair import Scaling, pair_cohorts
from .ranking import RankedGenes, top_genes

COMPONENTS = ["PC1", "PC2", "PC3"]


@dataclass(frozen=True, eq=False)
class Projection:
    """Samples in the space of the pilot's first three components.

    Attributes
    ----------
    pilot, independent : DataFrame
        By sample id: PC1, PC2, PC3, ``class``, and ``nearest``, the pilot class with the closest mean.
    explained : ndarray
        Each component's share of the variance of the pilot's selected genes.
    n_genes : int
    label : str
        The column by which the independent samples are grouped.
    """

    pilot: pd.DataFrame
    independent: pd.DataFrame
    explained: np.ndarray
    n_genes: int
    label: str

    @property
    def table(self) -> pd.DataFrame:
        """Independent samples by their own class (rows) and the nearest pilot class (columns)."""
        counts = pd.crosstab(self.independent["class"], self.independent["nearest"])
        return counts.reindex(columns=sorted(self.pilot["class"].unique()), fill_value=0)

    @property
    def nearest_own(self) -> tuple[int, int]:
        """How many independent samples lie nearest their own class, and how many have one in the pilot."""
        known = self.independent[self.independent["class"].isin(self.pilot["class"])]
        return int((known["class"] == known["nearest"]).sum()), len(known)

    @property
    def separation(self) -> pd.Series:
        """The Kruskal-Wallis p-value, on each component, for a difference between the independent classes."""
        codes, names = self.independent["class"].factorize()
        statistic = RankedGenes(self.independent[COMPONENTS].to_numpy().T).statistic(codes)
        return pd.Series(chdtrc(max(1, len(names) - 1), statistic), COMPONENTS)

    def _repr_html_(self) -> str:
        return self.table.to_html()


def project_cohorts(
    pilot: Expression,
    independent: Expression,
    *,
    label: str,
    independent_label: str | None = None,
    n_genes: int = 3000,
    scaling: Scaling = None,
    hgnc: bool = True,
) -> Projection:
    """Rank genes across the pilot's classes (Kruskal-Wallis), find three components, and project.

    Genes are centred on the pilot's means, which also stand in for missing values, but are not
    brought to one variance. Each component's largest loading is positive.

    Parameters
    ----------
    pilot, independent, label, n_genes, scaling, hgnc
        As in `validate_classifier`, but `label` may have more than two classes.
    independent_label : str, optional
        Another column by which to group the independent samples.
    """
    check_count("n_genes", n_genes, 1, 10**7)
    old = read_classes(pilot, label)
    if old.nunique() < 2:
        raise InputError(f"Every pilot sample has the same {label!r}; ranking genes needs two classes.")
    new = read_classes(independent, independent_label or label, old.unique())
    pair = pair_cohorts(pilot, independent, old, new, scaling=scaling, hgnc=hgnc)
    chosen = top_genes(RankedGenes(pair.pilot).statistic(old.factorize()[0]), n_genes)
    mean = mean_and_sd(pair.pilot[chosen])[0]
    train, test = (standardise(values[chosen], mean, np.ones(1)) for values in (pair.pilot, pair.independent))

    # The samples' small Gram matrix gives the components far sooner than an SVD of the genes.
    variances, mixes = np.linalg.eigh(train.T @ train)
    rank = min(3, int((variances > 1e-10 * variances[-1]).sum()))
    largest = variances[::-1][:rank]
    axes = train @ mixes[:, ::-1][:, :rank] / np.sqrt(largest)
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(rank)])
    axes = np.pad(axes, [(0, 0), (0, 3 - rank)])

    means = pd.DataFrame(train.T @ axes).groupby(old.to_numpy()).mean()

    def place(values: np.ndarray, classes: pd.Series) -> pd.DataFrame:
        points = values.T @ axes
        nearest = means.index[np.linalg.norm(points[:, None] - means.to_numpy(), axis=2).argmin(axis=1)]
        return pd.DataFrame(points, classes.index, COMPONENTS).assign(
            **{"class": classes, "nearest": nearest}
        )

    explained = np.pad(largest / variances.sum(), (0, 3 - rank))
    return Projection(place(train, old), place(test, new), explained, len(chosen), independent_label or label)
