"""Runs notebooks in worker processes, which keep their libraries loaded from one notebook to the next."""

import os
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from joblib.externals.loky import ProcessPoolExecutor
from nbformat import NotebookNode

from ..datasets import files
from ..errors import BuildError
from .notebooks import with_parameters
from .quick_start import quicken

SETTINGS = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # as in Jupyter
    "PYTHONSAFEPATH": "1",  # so that a user's own random.py is not imported
}
# Loky replaces a worker that has grown large, which is as it should be.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")


@contextmanager
def workers(count: int, **env: str) -> Iterator[Executor]:
    """Provide processes, none of which outlives the block, however it ends."""
    with TemporaryDirectory(prefix="markercheck-", ignore_cleanup_errors=True) as scratch:
        given = (name for name in ("MARKERCHECK_DATA", "MARKERCHECK_CACHE") if os.environ.get(name))
        folders = {name: str(Path(os.environ[name]).expanduser().absolute()) for name in given}
        env = SETTINGS | folders | {"IPYTHONDIR": scratch} | env
        pool = ProcessPoolExecutor(count, timeout=600, initializer=quicken, env=env)
        try:
            yield pool
            pool.shutdown()
        except BrokenExecutor as error:
            raise BuildError(f"The run stopped, perhaps for want of memory. {error}") from None
        finally:
            pool.shutdown(kill_workers=True)


def execute(
    notebook: NotebookNode, parameters: Mapping[str, Any], out: Path, label: str, *, jobs: int | None = None
) -> None:
    """In one of the `workers`, run a notebook and fill `out` with its files and notebook.ipynb.

    `jobs` is a study's share of the cores while the book is built.
    """
    from .engine import run_cells  # The command itself need not wait for IPython.

    os.environ.update(MARKERCHECK_OUT=str(out), MARKERCHECK_FOR="book" if jobs else "report")
    if jobs:
        os.environ["MARKERCHECK_JOBS"] = str(jobs)
    files.requested.clear()
    with chdir(os.environ["IPYTHONDIR"]):
        executed = run_cells(with_parameters(notebook, parameters), label, progress=not jobs)
    if not (out / "results.json").exists():
        raise BuildError(f"{label} never called report.finish().")
    nbformat.write(executed, out / "notebook.ipynb")
