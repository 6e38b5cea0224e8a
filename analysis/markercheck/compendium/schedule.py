"""Runs studies side by side, each after those that it reads, unless the cache holds them."""

from collections.abc import Mapping
from concurrent.futures import Executor, Future, as_completed
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from pydantic import Field
from tqdm import tqdm

from ..errors import InputError, MissingDataError
from ..parallel import count_workers
from . import cache
from .expected import Finding, expected_seconds
from .notebooks import code_cells, with_parameters
from .results import load_results
from .studies import Study


class Run(Finding, arbitrary_types_allowed=True):
    """A study in one build. Unless it is left out, its files end up in `folder`."""

    study: Study
    quick: bool = False
    notebook: NotebookNode = NotebookNode()
    parameters: Mapping[str, Any] = Field(default={})
    folder: Path = Path()


def run_studies(
    root: Path, studies: Mapping[str, Study], pool: Executor, store: Path, *, quick: bool, require_all: bool
) -> dict[str, Run]:
    """Run each study that the cache in `store` does not hold, the longest first, until one fails."""
    runs = {}
    for name, study in studies.items():
        notebook, parameters = study.prepare(root, quick=quick)
        runs[name] = Run(study=study, quick=quick, notebook=notebook, parameters=parameters)
    order = TopologicalSorter({name: runs.keys() & study.needs for name, study in studies.items()})
    order.prepare()
    shared, cores = cache.shared_key(root), count_workers(-1)
    seconds = {name: expected_seconds(root, name, quick=quick) for name in studies}
    while ready := order.get_ready():
        due = [runs[name] for name in sorted(ready, key=lambda name: -seconds[name])]
        for run in due:
            _hand_over_needs(run, runs)
            code = [(cell.source, cell.metadata.get("tags")) for cell in code_cells(run.notebook)]
            run.folder = (
                store.absolute()
                / run.study.id
                / cache.digest(shared, code, run.parameters, run.study.figures)
            )
        stale = [run for run in due if not cache.is_current(run.folder)]
        # Each gets cores by its share of the work, or the longest would set the pace on a large machine.
        per_core = sum(seconds[run.study.id] for run in stale) / cores
        started = {_start(run, pool, max(1, round(seconds[run.study.id] / per_core))): run for run in stale}
        for run in (run for run in due if run not in stale):
            print(_conclude(run, None, require_all=require_all))
        for task in tqdm(as_completed(started), "Studies", len(started), leave=False, disable=None):
            tqdm.write(_conclude(started[task], task, require_all=require_all))
        order.done(*ready)
    return runs


def _start(run: Run, pool: Executor, cores: int) -> Future[None]:
    names = ".*" if run.study.figures is None else "|".join(run.study.figures)
    env = {"MARKERCHECK_JOBS": str(cores), "MARKERCHECK_DRAW": rf"({names})\.png|narrow/({names})\.svg"}
    return pool.submit(cache.fill, run.folder, with_parameters(run.notebook, run.parameters), env)


def _hand_over_needs(run: Run, runs: Mapping[str, Run]) -> None:
    """Write the results that a study reads into its notebook, which then runs outside the book too."""
    stored = dict.fromkeys(run.study.needs, "")
    for name in stored:
        found = runs.get(name, Finding())
        stored[name] = found.results.model_dump_json() if found.results else ""
        run.lacking.update(found.lacking if found.results else [name])
    if stored:
        source = f"# What the book's other studies found.\nSTORED_RESULTS = {stored!r}"
        cell = new_code_cell(source, id="stored-results", metadata={"tags": ["report"]})
        run.notebook.cells.insert(1, cell)


def _conclude(run: Run, task: Future[None] | None, *, require_all: bool) -> str:
    """Note how a study ended and describe it, or raise what stopped it."""
    name, error = run.study.id, task.exception() if task else None
    if isinstance(error, MissingDataError) and not require_all:
        run.left_out = str(error)
        return f"{name}: left out. {error}"
    if error:
        raise type(error)(f"Study {name}: {error}") if isinstance(error, InputError) else error
    run.folder.touch()  # The cache forgets what was used longest ago.
    run.results = load_results(run.folder)
    run.lacking.update(file for file, checksum in run.results.catalogue_files.items() if checksum is None)
    if require_all and None in run.results.catalogue_files.values():
        raise MissingDataError(f"Study {name} had to do without {', '.join(sorted(run.lacking))}.")
    return f"{name}: {f'ran in {run.results.seconds:.0f} s' if task else 'unchanged'}"
