"""Runs studies side by side, each after those that it reads, unless the cache holds them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from tqdm import tqdm

from ..errors import InputError, MissingDataError
from ..parallel import count_workers
from ..resources import cache_folder
from . import cache
from .execute import Kernels, kernels
from .expected import expected_seconds
from .results import Results, load_results
from .studies import Study


@dataclass
class Run:
    """A study in one build. It ends with a `folder` of files, or with the reason it was `left_out`."""

    study: Study
    notebook: NotebookNode
    parameters: dict[str, Any]
    needed: dict[str, Path | None] = field(default_factory=dict)
    folder: Path | None = None
    left_out: str = ""
    reused: bool = False
    # The files and studies that it, or a study it reads, had to do without.
    lacking: list[str] = field(default_factory=list)

    @cached_property
    def results(self) -> Results | None:
        """What the study found."""
        return load_results(self.folder) if self.folder else None


def run_studies(
    root: Path, studies: Mapping[str, Study], *, quick: bool, require_all: bool, caches: Path | None = None
) -> dict[str, Run]:
    """Run each study that the cache does not hold. The first failure stops them all.

    `caches` is a folder to use in place of the user's, for compiled code too.
    """
    runs = {name: Run(study, *study.prepare(root, quick=quick)) for name, study in studies.items()}
    order = TopologicalSorter({name: runs.keys() & study.needs for name, study in studies.items()})
    order.prepare()
    shared, cores = cache.shared_key(root), count_workers(-1)
    store = (caches / "studies" if caches else cache_folder("studies")).absolute()
    env = dict.fromkeys(("MARKERCHECK_CACHE", "NUMBA_CACHE_DIR"), str(caches)) if caches else {}
    bar = tqdm(desc="Studies", total=len(runs), leave=False, disable=None)
    with bar, kernels(cores, **env) as (running, pool):
        while ready := order.get_ready():
            due = [
                runs[name] for name in sorted(ready, key=lambda n: -expected_seconds(root, n, quick=quick))
            ]
            for run in due:
                run.needed = {name: runs[name].folder if name in runs else None for name in run.study.needs}
                key = cache.study_key(shared, run.notebook, run.parameters, run.needed.values())
                run.folder = store / run.study.id / key
                run.reused = cache.is_current(run.folder)
            for run, error in _side_by_side(due, running, pool, cores):
                bar.write(_conclude(run, runs, error, require_all=require_all))
                bar.update()
            order.done(*ready)
    return runs


def _side_by_side(
    due: list[Run], running: Kernels, pool: ThreadPool, cores: int
) -> Iterator[tuple[Run, InputError | None]]:
    """Fill the folders of independent studies; yield each as it ends, with the input that it refused."""
    stale = [run for run in due if not run.reused]
    workers = max(1, cores // max(1, len(stale)))
    # Side by side, these would each compile the same code. One process does it while the others go first.
    must_compile = min(cores, sum(run.study.compiled_code for run in stale)) > 1
    compiling = pool.apply_async(running.compile) if must_compile else None

    def fill(run: Run) -> tuple[Run, InputError | None]:
        assert run.folder
        if run.reused:
            run.folder.touch()
            return run, None
        if compiling and run.study.compiled_code:
            compiling.get()
        env = {"MARKERCHECK_JOBS": str(workers), "MARKERCHECK_NEEDS": json.dumps(run.needed, default=str)}
        try:
            cache.store(
                run.folder, running.execute(run.notebook, run.parameters, label=run.study.id, env=env)
            )
        except InputError as error:
            return run, error
        return run, None

    return pool.imap_unordered(fill, sorted(due, key=lambda run: run.study.compiled_code))


def _conclude(run: Run, runs: Mapping[str, Run], error: InputError | None, *, require_all: bool) -> str:
    """Note how a study ended and describe it, or raise what stopped it."""
    name = run.study.id
    if isinstance(error, MissingDataError) and not require_all:
        run.folder, run.left_out = None, str(error)
        return f"{name}: left out. {error}"
    if error:
        raise type(error)(f"Study {name}: {error}")
    assert run.results
    lacking = {file for file, checksum in run.results.catalogue_files.items() if checksum is None}
    if lacking and require_all:
        raise MissingDataError(f"Study {name} had to do without {', '.join(sorted(lacking))}.")
    for other, folder in run.needed.items():
        lacking.update(runs[other].lacking if folder else [other])
    run.lacking = sorted(lacking)
    return f"{name}: {'unchanged' if run.reused else f'ran in {run.results.seconds:.0f} s'}"
