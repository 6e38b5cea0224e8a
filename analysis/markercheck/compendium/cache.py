"""Keeps finished studies, each under a key made of everything that could change its results."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from nbformat import NotebookNode

from ..datasets.files import fetch, sha256
from ..errors import InputError
from .execute import execute
from .results import load_results
from .versions import library_versions

PACKAGE = Path(__file__).parents[1]
KEPT_PER_STUDY = 4
READ_BY_NO_STUDY = ("benchmarks.yml", "expected", "figure-map.yml")


def digest(*parts: object) -> str:
    """Make a key. A file or a folder counts by its contents."""

    def contents(path: Path) -> list[str]:
        return [file.name + sha256(file) for file in sorted([path, *path.rglob("*")]) if file.is_file()]

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=contents).encode()).hexdigest()[:24]


def shared_key(root: Path) -> str:
    """Digest what every study depends on: the package, the data, R's answers and the libraries' versions."""
    data = [path for path in sorted(root.glob("data/*")) if path.name not in READ_BY_NO_STUDY]
    code = sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")])
    return digest(code, data, root / "tests" / "reference", library_versions())


def is_current(entry: Path) -> bool:
    """Tell whether an entry exists, and the catalogue files that it asked for are as they were."""

    def present(name: str) -> str | None:
        with suppress(InputError):
            return sha256(fetch(name))
        return None

    return entry.exists() and all(present(n) == was for n, was in load_results(entry).catalogue_files.items())


def fill(entry: Path, notebook: NotebookNode, env: dict[str, str]) -> None:
    """In a worker, run a study, make it an entry in one step, and forget its oldest ones."""
    execute(notebook, draft := entry.with_name(uuid4().hex), entry.parent.name, env)
    shutil.rmtree(entry, ignore_errors=True)
    draft.rename(entry)
    for old in sorted(entry.parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-KEPT_PER_STUDY]:
        shutil.rmtree(old, ignore_errors=True)
