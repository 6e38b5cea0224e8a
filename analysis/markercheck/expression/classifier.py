"""A linear classifier as weights by gene, which can be saved, sent and applied without its pilot."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, FiniteFloat, PositiveInt

from ..errors import InputError, name_some
from ..io.expression import Expression, class_labels
from ..io.measurements import without_versions
from ..io.tables import as_source
from ..levels import level_key
from ..standardising import standardise
from ..yaml_file import Number, Section, read_file, write_file
from .labels import ANALYSED, accounts, class_name, count_repeated, read_classes, to_analyse
from .metrics import Performance, class_differences
from .pair import Pair, Scaling, on_pilot_scale, share_a_platform, values_for
from .reading import read_expression

_HEADING = """A markercheck classifier. Each gene has [weight, mean, sd, difference], the strongest first.
# score = intercept + the sum of weight * (value - mean) / sd, with values on a logarithmic scale.
# A score above the threshold calls the positive class. The difference is that of the pilot's classes."""


class Pilot(Section):
    """The pilot in a few numbers. There is no `gamma` if the classifier was not the built-in LS-SVM."""

    positives: PositiveInt
    negatives: PositiveInt
    leave_one_out_auc: Number
    units: str = "log"
    gamma: Number | None = None
    target_sensitivity: Number | None = None

    @property
    def size(self) -> int:
        """The number of samples."""
        return self.positives + self.negatives


class ClassifierFile(Section):
    """All that a classifier's file holds. `symbols` gives the genes of rows that are probes."""

    kind: Literal["classifier"]
    label: str
    positive: str
    negative: str
    intercept: Number
    threshold: Number
    pilot: Pilot
    by_probe: bool = False
    hgnc: bool = True
    genes: Annotated[
        dict[str, tuple[Number, Number, Annotated[FiniteFloat, Field(gt=0)], Number]], Field(min_length=1)
    ]
    symbols: dict[str, str] = Field({})


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """A weight for each gene, and no sample.

    It comes from `fit_classifier`, from `load_classifier`, or as the ``classifier`` of a `Validation`.

    Attributes
    ----------
    keys : ClassifierFile
        What its file holds, such as ``label``, ``positive``, ``negative``, ``threshold`` and ``pilot``.
    """

    keys: ClassifierFile

    def __repr__(self) -> str:
        keys = self.keys
        return f"<Classifier of {len(keys.genes):,} genes: {keys.positive} against {keys.negative}>"

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Each row's ``symbol``, ``weight``, and ``mean``, ``sd`` and ``difference`` in the pilot."""
        table = pd.DataFrame.from_dict(
            self.keys.genes, "index", columns=["weight", "mean", "sd", "difference"]
        )
        return table.assign(symbol=table.index.map(self.keys.symbols) if self.keys.symbols else table.index)

    def save(self, path: str | Path) -> None:
        """Write the classifier as readable text."""
        write_file(path, self.keys.model_dump(mode="json", exclude_defaults=True), _HEADING)

    def predict(
        self, data: Expression | pd.DataFrame, *, scaling: Scaling = None, max_missing_genes: float = 0
    ) -> pd.DataFrame:
        """Score new samples, and call each one's class at the pilot's threshold.

        Parameters
        ----------
        data : Expression or DataFrame
            A table is read by `read_expression`, with the genes on either side. Raw counts need all their
            genes, since they are divided by each sample's total.
        scaling : {"pilot", "cohort"}, optional
            As in `validate_classifier`.
        max_missing_genes : float
            The share of the classifier's genes that `data` may lack. They take the pilot's means.

        Returns
        -------
        DataFrame
            By sample: the ``score``, the ``call``, and how many of the genes were ``missing``.
        """
        cohort = data if isinstance(data, Expression) else self._read(data)
        pair = self._pair(cohort, cohort.samples.index.to_series(), scaling, max_missing_genes)
        scores = self._scores(self._standardised(pair))
        calls = np.where(scores > self.keys.threshold, self.keys.positive, self.keys.negative)
        missing = len(self.genes) - np.isfinite(pair.independent).sum(axis=0)
        return pd.DataFrame({"score": scores, "call": calls, "missing": missing}, cohort.values.columns)

    def validate(
        self,
        independent: Expression,
        *,
        label: str | None = None,
        positive: object = None,
        negative: object = None,
        scaling: Scaling = None,
        max_missing_genes: float = 0,
    ) -> "ClassifierTest":
        """Test the classifier, as it stands, on an independent cohort.

        Set `label`, `positive` and `negative` if this cohort has other names for the column and for the
        classifier's two classes. The other options are those of `predict`.
        """
        label, own = label or self.keys.label, [self.keys.positive, self.keys.negative]
        positive = own[0] if positive is None else positive
        names = [class_name(positive), class_name(own[1] if negative is None else negative)]
        if level_key(names[0]) == level_key(own[1]) or level_key(names[1]) == level_key(own[0]):
            raise InputError(
                f"This classifier detects {own[0]!r}, against {own[1]!r}. Leave positive and negative unset."
            )
        found = read_classes(independent, label, names, inf)
        if not found.isin(names).all() and not set(names) <= set(found):
            raise InputError(
                f"The classifier tells {own[0]!r} from {own[1]!r}, but {label!r} holds {name_some(found)}. "
                "Set positive and negative to this cohort's names for those two classes."
            )
        classes, counts = to_analyse(independent, label, names, others=negative is not None)
        pair = self._pair(independent, classes, scaling, max_missing_genes)
        z, truth = self._standardised(pair), (classes == names[0]).to_numpy()
        differences = self.genes[["symbol"]].assign(
            pilot=self.genes["difference"], independent=class_differences(z, truth)
        )
        accounting = accounts({"Independent": counts})
        return ClassifierTest(self._scores(z), truth, names[0], names[1], self, pair, accounting, differences)

    def _read(self, table: pd.DataFrame) -> Expression:
        table = as_source(table)
        if not isinstance(table, pd.DataFrame):
            raise InputError("Give a DataFrame, or read the file with read_expression first.")
        names = pd.Index([*self.genes.index, *self.genes["symbol"].dropna()]).str.upper()
        across = without_versions(table.columns.astype(str)).str.upper().isin(names).any()
        return read_expression(table, samples_in="rows" if across else "columns", tissues="all")

    def _pair(self, cohort: Expression, classes: pd.Series, scaling: Scaling, max_missing: float) -> Pair:
        """Line the samples in `classes` up with those of the classifier's genes that they have."""
        if not 0 <= max_missing < 1:
            raise InputError(f"max_missing_genes is a share under 1, such as 0.1, not {max_missing!r}.")
        keys, genes = self.keys, self.genes
        wanted = Expression(genes[[]], pd.DataFrame(), genes["symbol"] if keys.symbols else None)
        by_probe = keys.by_probe and share_a_platform(wanted, cohort)
        values = values_for(wanted, cohort, by_probe=by_probe, hgnc=keys.hgnc)[classes.index]
        if (absent := values.isna().all(axis=1)).mean() > max_missing:
            names = genes["symbol"].fillna(genes.index.to_series())
            needed = np.ceil(100 * absent.mean()) / 100
            remedy = f" To give them the pilot's means, set max_missing_genes to {needed:g}."
            raise InputError(
                f"The cohort lacks {absent.sum():,} of the classifier's {len(genes):,} genes: "
                f"{name_some(names[absent], 10)}. If its rows are probes or other ids, give a platform table."
                f"{remedy if needed < 1 else ''}"
            )
        found, units = genes[~absent], (keys.pilot.units, cohort.units)
        mean, sd = found[["mean"]].to_numpy(), found[["sd"]].to_numpy()
        new, check = on_pilot_scale(
            values[~absent].to_numpy(float), mean, sd, keys.pilot.size, scaling, units
        )
        return Pair(
            pilot=np.empty((len(found), 0)),
            independent=new,
            symbols=found["symbol"],
            pilot_classes=classes[:0],
            independent_classes=classes,
            scaling=scaling or "pilot",
            scale_check=check,
            by_probe=by_probe,
            n_in_pilot=len(genes),
            n_unusable=0,
            missing=(0, float(np.isnan(new).mean())),
            hgnc=keys.hgnc,
            n_repeated=count_repeated(cohort, classes),
            units=units,
        )

    def _standardised(self, pair: Pair) -> pd.DataFrame:
        genes = self.genes.loc[pair.symbols.index]
        z = standardise(pair.independent, genes[["mean"]].to_numpy(), genes[["sd"]].to_numpy())
        return pd.DataFrame(z, genes.index, pair.independent_classes.index)

    def _scores(self, z: pd.DataFrame) -> pd.Series:
        return (self.keys.intercept + self.genes["weight"][z.index] @ z).rename("score")


class IndependentTest(Performance, ABC):
    """What every test of a pilot's classifier on an independent cohort has."""

    pair: Pair
    accounting: pd.DataFrame

    @property
    @abstractmethod
    def threshold(self) -> float:
        """The score above which a sample is called positive, as fixed in the pilot."""

    @cached_property
    def at_threshold(self) -> Performance:
        """The independent cohort's calls at `threshold`."""
        return Performance(self.scores - self.threshold, self.truth, self.positive, self.negative)

    def with_labels(self, labels: Mapping[str, str]) -> Self:
        """Give the classes other names, as in ``{"R": "resistant"}``."""
        names, pair = class_labels([self.positive, self.negative], labels), self.pair
        if all(old == new for old, new in names.items()):
            return self  # It may hold results that were slow to compute.
        old, new = pair.pilot_classes.map(names), pair.independent_classes.map(names)
        return replace(  # type: ignore[call-arg]
            self,
            positive=names[self.positive],
            negative=names[self.negative],
            pair=replace(pair, pilot_classes=old, independent_classes=new),
            accounting=self.accounting.rename({ANALYSED + name: ANALYSED + names[name] for name in names}),
        )


@dataclass(frozen=True, eq=False, repr=False)
class ClassifierTest(IndependentTest):
    """A `Classifier`'s `Performance` on an independent cohort. Its attributes are as in `Validation`."""

    classifier: Classifier
    pair: Pair
    accounting: pd.DataFrame
    differences: pd.DataFrame

    @property
    def pilot(self) -> Pilot:
        """The pilot in a few numbers."""
        return self.classifier.keys.pilot

    @property
    def threshold(self) -> float:
        return self.classifier.keys.threshold


def load_classifier(path: str | Path) -> Classifier:
    """Read a classifier that `Classifier.save` or a report wrote. Nothing in the file is run."""
    return Classifier(read_file(path, ClassifierFile))
