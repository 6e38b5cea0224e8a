"""Finds the parameters among the variables of a running notebook."""

import json
import linecache
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from ..errors import InputError, unknown_name
from ..resources import ROOT
from .parameters import Parameter, as_type, check, declared


def check_session(notebook: str, namespace: dict[str, Any]) -> dict[str, Any]:
    """Check and convert the variables of a notebook's parameters cell, and of no other cell.

    That is the first cell with an annotation or, in a copy of one of our notebooks, the one that sets most
    of our parameters.
    """
    ours = _our_parameters(notebook)
    annotated = {name: found for name, found in _annotated(namespace, ours).items() if name in namespace}
    if not annotated:
        return {}
    cells = _names_by_cell(namespace)
    found = [annotated.keys() & names for names in cells]
    home = max(range(len(cells)), key=lambda i: (len(found[i] & ours.keys()), bool(found[i])))
    known = {name: each for name, each in annotated.items() if name in found[home] or name in ours}
    for names in cells[home + 1 : home + 2]:
        _refuse_misspelt([name for name in names if name not in annotated], known, namespace)
    return check({name: namespace[name] for name in known}, known)


def _names_by_cell(namespace: Mapping[str, Any]) -> list[list[str]]:
    """Variables are in the order of their making, and IPython makes _i1, _i2... as each cell starts."""
    cells: list[list[str]] = [[]]
    for name in namespace:
        if re.fullmatch(r"_i\d+", name):
            cells.append([])
        else:
            cells[-1].append(name)
    return cells


def _our_parameters(notebook: str) -> dict[str, Parameter]:
    path = ROOT / "notebooks" / f"{notebook}.ipynb"
    # Not through nbformat, whose import would delay every notebook.
    cells = json.loads(path.read_bytes())["cells"] if path.is_file() else []
    tagged = [cell for cell in cells if "parameters" in cell["metadata"].get("tags", ())]
    return declared("\n".join("".join(cell["source"]) for cell in tagged))


def _annotated(namespace: Mapping[str, Any], ours: dict[str, Parameter]) -> dict[str, Parameter]:
    if "__annotations__" not in namespace and "__annotate__" in namespace:
        # Python 3.14 keeps only a notebook's latest annotation, but that leads to the source of its cell.
        return ours | declared("".join(linecache.getlines(namespace["__annotate__"].__code__.co_filename)))
    types = {name: as_type(written) for name, written in namespace.get("__annotations__", {}).items()}
    return {name: Parameter(name, kind) for name, kind in types.items() if kind}


def _refuse_misspelt(names: list[str], known: Mapping[str, Parameter], namespace: dict[str, Any]) -> None:
    """Look at the new names of the next cell: papermill puts its values there, whatever they are called."""
    if all(isinstance(namespace[name], str | int | float | list | dict | None) for name in names):
        for name in names:
            if get_close_matches(name.casefold(), known, cutoff=0.75):
                del namespace[name]  # or it would be refused again once the spelling is mended
                misspelt = unknown_name("parameter", name, known)
                raise InputError(f"{misspelt} If it is a variable of your own, set it in a later cell.")
