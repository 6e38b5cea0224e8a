"""The published gene sets that the book tests."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import pandas as pd
import yaml

from ..errors import check_choice
from ..io.gene_sets import read_gmt
from ..resources import ROOT
from .files import derived


@dataclass(frozen=True)
class GeneSet:
    """A published list of genes.

    Attributes
    ----------
    name, source : str
        Its name in tables, and where the list comes from.
    genes : tuple of str
        Spelt as in the source; `current_symbols` brings them up to date.
    derived_from : tuple of str
        The catalogue's studies, such as "TCGA", whose patients helped or may have helped to choose the
        genes. A test on one of them is not independent.
    """

    name: str
    genes: tuple[str, ...]
    source: str = ""
    derived_from: tuple[str, ...] = ()


GeneSets = Mapping[str, GeneSet | Iterable[str]]


def as_gene_sets(gene_sets: GeneSets) -> dict[str, GeneSet]:
    """Make a `GeneSet` of each plain list of symbols."""
    return {
        name: genes if isinstance(genes, GeneSet) else GeneSet(name, tuple(genes))
        for name, genes in gene_sets.items()
    }


def load_gene_sets(collection: str) -> dict[str, GeneSet]:
    """Load a collection of published gene sets, as listed in data/gene-sets.yml.

    "gevaert" has the eight sets of Gevaert's Table 2 whose genes can be had, "ovarian" 13 further ovarian
    signatures, and "breast" four breast signatures, which need no download.
    """
    collections = yaml.safe_load((ROOT / "data" / "gene-sets.yml").read_text(encoding="utf-8"))
    check_choice("collection of gene sets", collection, collections)
    read = cache(lambda file: derived(file, read_gmt))
    loaded = {}
    for name, entry in collections[collection].items():
        if "file" in entry:
            genes = [gene for key in entry["sets"] for gene in read(entry["file"])[key]]
        else:
            genes = entry["genes"].split()
        genes = list(dict.fromkeys(genes))
        loaded[name] = GeneSet(name, tuple(genes), entry["source"], tuple(entry.get("derived_from", ())))
    return loaded


def gevaert_table_2() -> pd.DataFrame:
    """Return the 17 rows of Gevaert's Table 2 as published, with accuracies in per cent.

    ``gene_set`` is the row's name in ``load_gene_sets("gevaert")`` if ``available`` is true.
    """
    return pd.read_csv(ROOT / "data" / "published" / "gevaert-table-2.csv")
