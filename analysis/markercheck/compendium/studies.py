"""book/studies.yml: which notebook runs with which parameters."""

from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import InputError, check_choice


class Study(BaseModel):
    """One run of a notebook, which becomes the page ``studies/<id>``, or a section of its `chapter`."""

    model_config = ConfigDict(extra="forbid")

    id: str
    notebook: str
    title: str
    introduction: str = ""
    # The prose page that compares it with other runs of its notebook.
    chapter: str = ""
    # Its entries in book/data.md, which are labelled ``data-<entry>``.
    data: list[str] = []
    needs: list[str] = []
    parameters: dict[str, Any] = {}
    quick: dict[str, Any] = {}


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
