"""Runs studies side by side, longest first, never using more workers than there are cores."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from nbformat import NotebookNode
from tqdm import tqdm

from ..errors import InputError, MissingDataError
from ..parallel import count_workers
from . import cache
from .execute import Kernels, in_background, kernels
from .expected import expected_seconds
from .results import Results, load_results
from .studies import Study

COMPILING = "(compiling)"


@dataclass
class Run:
    """A study in one build. It ends with a `folder` of files, or with the reason it was `left_out`."""

    study: Study
    notebook: NotebookNode
    parameters: dict[str, Any]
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
    root: Path, studies: Mapping[str, Study], *, quick: bool, require_all: bool = False
) -> dict[str, Run]:
    """Run each study that the cache does not hold. The first failure stops them all."""
    runs = {name: Run(study, *study.prepare(root, quick=quick)) for name, study in studies.items()}
    waiting = sorted(runs, key=lambda name: -expected_seconds(root, name, quick=quick))
    shared, cores = cache.shared_key(root), count_workers(-1)
    # Side by side, these would each compile the same code. They wait while one process does it.
    numerical = {name for name, run in runs.items() if _is_numerical(run.notebook)}
    must_compile = min(cores, len(numerical)) > 1
    busy: dict[str, int] = {}
    ended: SimpleQueue[tuple[str, BaseException | None]] = SimpleQueue()

    def start(name: str, workers: int, job: Callable[[], None]) -> None:
        busy[name] = workers
        in_background(job).add_done_callback(lambda done: ended.put((name, done.exception())))

    with kernels() as running, tqdm(desc="Studies", total=len(runs), leave=False, disable=None) as bar:
        while waiting or busy:
            held = numerical if COMPILING in busy else ()
            ready = [n for n in waiting if n not in held and {*waiting, *busy}.isdisjoint(studies[n].needs)]
            free = cores - sum(busy.values())
            if not (ready and free):
                name, error = ended.get()
                del busy[name]
                if name != COMPILING:
                    bar.write(_conclude(runs[name], runs, error, require_all=require_all))
                    bar.update()
                elif error:
                    raise error
                continue
            run = runs[name := ready[0]]
            needed = {other: runs[other].folder if other in runs else None for other in run.study.needs}
            entry = cache.entry_for(name, shared, run.notebook, run.parameters, needed.values())
            if cache.is_current(entry):
                run.folder, run.reused = entry, True
                start(name, free, entry.touch)
            elif must_compile and name in numerical:
                must_compile = False
                start(COMPILING, 1, running.compile)
                continue
            else:
                workers = max(1, free // len(ready))
                env = {"MARKERCHECK_JOBS": str(workers), "MARKERCHECK_NEEDS": json.dumps(needed, default=str)}
                start(name, workers, partial(_execute, running, run, entry, env))
            waiting.remove(name)
    return runs


def _is_numerical(notebook: NotebookNode) -> bool:
    return any(path.match("_kernels/compiler.py") for path in cache.package_files(notebook))


def _execute(running: Kernels, run: Run, entry: Path, env: dict[str, str]) -> None:
    cache.store(entry, running.execute(run.notebook, run.parameters, label=run.study.id, env=env))
    run.folder = entry


def _conclude(run: Run, runs: Mapping[str, Run], error: BaseException | None, *, require_all: bool) -> str:
    """Note how a study ended and describe it, or raise what stopped it."""
    name = run.study.id
    if isinstance(error, MissingDataError) and not require_all:
        run.left_out = str(error)
        return f"{name}: left out. {error}"
    if error:
        raise type(error)(f"Study {name}: {error}") if isinstance(error, InputError) else error
    assert run.results
    lacking = {file for file, checksum in run.results.catalogue_files.items() if checksum is None}
    if lacking and require_all:
        raise MissingDataError(f"Study {name} had to do without {', '.join(sorted(lacking))}.")
    for other in run.study.needs:
        lacking.update(runs[other].lacking if other in runs and runs[other].folder else [other])
    run.lacking = sorted(lacking)
    return f"{name}: {'unchanged' if run.reused else f'ran in {run.results.seconds:.0f} s'}"
