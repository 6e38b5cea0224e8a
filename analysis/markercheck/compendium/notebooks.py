"""Finds notebooks, and reads and sets their cells by tag."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from ..errors import check_choice
from .parameters import Parameter, declared, with_values


def notebook_paths(root: Path) -> dict[str, Path]:
    """List a compendium's notebooks by name."""
    return {path.stem: path for path in sorted((root / "notebooks").glob("*.ipynb"))}


def read_notebook(root: Path, name: str) -> NotebookNode:
    """Read one of the compendium's notebooks by name."""
    paths = notebook_paths(root)
    check_choice("notebook", name, paths)
    notebook = nbformat.read(paths[name], as_version=4)
    # Left by an earlier run of papermill, this cell would override the parameters.
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "injected-parameters")]
    return notebook


def tagged(cell: NotebookNode, *tags: str) -> bool:
    """Tell whether a cell has any of the tags."""
    return not set(tags).isdisjoint(cell.metadata.get("tags", ()))


def is_shown(cell: NotebookNode, values: Mapping[str, Any]) -> bool:
    """Tell whether pages show a cell. One tagged ``if-NAME`` needs the recorded value NAME to be true."""
    return all(values.get(tag[3:]) for tag in cell.metadata.get("tags", ()) if tag.startswith("if-"))


def parameters_of(notebook: NotebookNode) -> dict[str, Parameter]:
    """List the parameters that a notebook declares."""
    return declared("\n".join(cell.source for cell in notebook.cells if tagged(cell, "parameters")))


def user_parameters(notebook: NotebookNode) -> dict[str, Parameter]:
    """List the parameters that users are told of: all but the book's own."""
    return {name: found for name, found in parameters_of(notebook).items() if not found.book_only}


def with_parameters(notebook: NotebookNode, values: Mapping[str, Any]) -> NotebookNode:
    """Return a copy for a reader to run: these values are in its parameters cell, and captions are folded."""
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        if tagged(cell, "parameters"):
            cell.source = with_values(cell.source, values)
        if tagged(cell, "report"):
            cell.metadata["jupyter"] = {"source_hidden": True}
    return notebook


def kind_of(output: NotebookNode) -> str | None:
    """Say which method of the Report made an output, if one did."""
    return output.get("metadata", {}).get("markercheck", {}).get("kind")


def title_of(notebook: NotebookNode) -> str:
    """Return the heading that opens a notebook."""
    return notebook.cells[0].source.partition("\n")[0].lstrip("# ")


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """List the cells that run."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
