"""What any test of several gene sets needs. It is apart from the classifiers, which are slow to import."""

from collections.abc import Iterable, Mapping

from ..datasets.gene_sets import GeneSet

GeneSets = Mapping[str, GeneSet | Iterable[str]]


def as_gene_sets(gene_sets: GeneSets) -> dict[str, GeneSet]:
    """Make a `GeneSet` of each plain list of symbols."""
    return {
        name: genes if isinstance(genes, GeneSet) else GeneSet(name, tuple(genes))
        for name, genes in gene_sets.items()
    }
