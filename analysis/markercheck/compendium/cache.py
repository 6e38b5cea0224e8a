"""Keeps finished studies, each under a key made of everything that could change its results."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from nbformat import NotebookNode

from ..datasets.files import fetch, sha256
from ..errors import InputError
from .notebooks import code_cells
from .output import write_folder
from .results import load_results
from .versions import library_versions

PACKAGE = Path(__file__).parents[1]
KEPT_PER_STUDY = 4
READ_BY_NO_STUDY = ("benchmarks.yml", "expected", "figure-map.yml")


def _digest(*parts: Any) -> str:
    def contents(path: Path) -> Any:
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        return [(file.name, sha256(file)) for file in files if file.is_file()]

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=contents).encode()).hexdigest()[:24]


def shared_key(root: Path) -> str:
    """Digest what every study depends on: the package, the data, R's answers and the libraries' versions."""
    code = {
        path.relative_to(PACKAGE).as_posix(): path
        for kind in ("py", "pyi")
        for path in PACKAGE.rglob(f"*.{kind}")
    }
    data = [path for path in sorted(root.glob("data/*")) if path.name not in READ_BY_NO_STUDY]
    return _digest(code, data, root / "tests" / "reference", library_versions())


def study_key(
    shared: str, notebook: NotebookNode, parameters: Mapping[str, Any], needed: Iterable[Path | None]
) -> str:
    """Name one exact run of a study, given the folders of those that it reads. Its prose plays no part."""
    code = [(cell.source, cell.metadata.get("tags")) for cell in code_cells(notebook)]
    return _digest(shared, code, parameters, [folder and folder / "results.json" for folder in needed])


def is_current(entry: Path) -> bool:
    """Tell whether an entry exists, and the catalogue files that it asked for are as they were."""

    def present(name: str) -> str | None:
        with suppress(InputError):
            return sha256(fetch(name))
        return None

    if not (entry / "results.json").exists():
        return False
    return all(present(name) == then for name, then in load_results(entry).catalogue_files.items())


def store(entry: Path, files: Mapping[str, bytes]) -> None:
    """Fill an entry in one step, and forget the study's oldest ones."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    unfinished = Path(mkdtemp(dir=entry.parent))
    write_folder(unfinished, files)
    shutil.rmtree(entry, ignore_errors=True)
    unfinished.rename(entry)
    for old in sorted(entry.parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-KEPT_PER_STUDY]:
        shutil.rmtree(old, ignore_errors=True)
