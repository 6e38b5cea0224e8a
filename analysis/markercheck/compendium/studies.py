"""book/studies.yml: which notebook runs with which parameters."""

from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import yaml
from nbformat import NotebookNode
from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import InputError, check_choice
from .notebooks import parameters_of, read_notebook
from .parameters import check


class Study(BaseModel):
    """One run of a notebook, which becomes the page ``studies/<id>``, or a section of its `chapter`."""

    model_config = ConfigDict(extra="forbid")

    id: str
    notebook: str
    title: str
    introduction: str = ""
    # The prose page that compares it with other runs of its notebook.
    chapter: str = ""
    # The only ones that pages show, so that the book need not draw the others. By default, all.
    figures: list[str] | None = None
    # The items that rounding decides, which `verify` names but cannot compare. Its page must say why.
    unsteady: list[str] = []
    # Its entries in book/data.md, which are labelled ``data-<entry>``.
    data: list[str] = []
    needs: list[str] = []
    parameters: dict[str, Any] = {}
    quick: dict[str, Any] = {}

    def prepare(self, root: Path, *, quick: bool) -> tuple[NotebookNode, dict[str, Any]]:
        """Return the study's notebook and its checked parameters."""
        given = self.parameters | (self.quick if quick else {})
        try:
            notebook = read_notebook(root, self.notebook)
            return notebook, check(given, parameters_of(notebook), root / "book")
        except InputError as error:
            raise InputError(f"Study {self.id}: {error}") from None


def load_studies(root: Path) -> dict[str, Study]:
    """Read the studies in their order."""
    try:
        listed = yaml.safe_load((root / "book" / "studies.yml").read_bytes()) or {}
        studies = {name: Study(id=name, **fields) for name, fields in listed.items()}
        for study in studies.values():
            for needed in study.needs:
                check_choice("study", needed, studies)
        TopologicalSorter({study.id: study.needs for study in studies.values()}).prepare()
    except (OSError, yaml.YAMLError, ValidationError, CycleError) as error:
        raise InputError(f"book/studies.yml cannot be used: {error}") from None
    return studies
