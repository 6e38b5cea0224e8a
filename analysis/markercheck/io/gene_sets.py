"""Gene sets in GMT files."""

import os
from pathlib import Path

from ..errors import InputError
from .text import read_rows


def read_gmt(path: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Read gene sets from a GMT file, gzipped or not.

    Each line holds a name, a description and the genes, separated by tabs. A gene listed twice is kept once.
    """
    sets: dict[str, list[str]] = {}
    label = Path(path).name
    for number, cells in enumerate(read_rows(path), 1):
        if not any(cells) or cells[0].startswith("#"):
            continue
        name, genes = cells[0], list(dict.fromkeys(filter(None, cells[2:])))
        where = f"Line {number} of {label}"
        if not name or len(cells) < 2:
            raise InputError(
                f"{where} is no gene set. Give a name, a description and genes, with tabs between."
            )
        if sets.setdefault(name, genes) != genes:
            raise InputError(f"{where} repeats the name {name!r} with other genes. Rename one of the sets.")
    if not any(sets.values()):
        raise InputError(f"{label} lists no genes. They start in the third column of a GMT file.")
    return sets
