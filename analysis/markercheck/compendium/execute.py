"""Runs notebooks in worker processes, which keep their libraries loaded from one notebook to the next."""

import os
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import nbformat
import psutil
from joblib.externals.loky import ProcessPoolExecutor
from nbformat import NotebookNode

from ..datasets import files
from ..errors import BuildError
from ..parallel import count_workers
from .quick_start import quicken

SETTINGS = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # as in Jupyter
    "PYTHONSAFEPATH": "1",  # so that a user's own random.py is not imported
}
# Loky replaces a worker that has grown large, which is as it should be.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")
# It also clears up the locks of a worker that Ctrl-C has ended, and need not say so.
os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")


def _start_worker() -> None:
    quicken()
    Thread(target=_end_with, args=[psutil.Process(os.getppid())], daemon=True).start()


def _end_with(command: psutil.Process) -> None:
    """Leave no worker running after a command that was killed, and so could not stop it."""
    command.wait()
    os._exit(1)


@contextmanager
def workers(most: int, **env: str) -> Iterator[Executor]:
    """Provide a process for each core, or at `most` so many. None outlives the block, however it ends."""
    with TemporaryDirectory(prefix="markercheck-", ignore_cleanup_errors=True) as scratch:
        given = (name for name in ("MARKERCHECK_DATA", "MARKERCHECK_CACHE") if os.environ.get(name))
        folders = {name: str(Path(os.environ[name]).expanduser().absolute()) for name in given}
        env = SETTINGS | folders | {"IPYTHONDIR": scratch} | env
        count = min(count_workers(-1), most or 1)
        pool = ProcessPoolExecutor(count, timeout=600, initializer=_start_worker, env=env)
        try:
            yield pool
            pool.shutdown()
        except BrokenExecutor as error:
            raise BuildError(f"The run stopped, perhaps for want of memory. {error}") from None
        finally:
            pool.shutdown(kill_workers=True)


def execute(
    notebook: NotebookNode, out: Path, label: str, env: Mapping[str, str], *, progress: bool = False
) -> None:
    """In one of the `workers`, run a notebook and fill `out` with its files and notebook.ipynb."""
    from .engine import run_cells  # The command itself need not wait for IPython.

    os.environ.update(env, MARKERCHECK_OUT=str(out))
    files.requested.clear()
    executed = run_cells(notebook, label, cwd=os.environ["IPYTHONDIR"], progress=progress)
    if not (out / "results.json").exists():
        raise BuildError(f"{label} never called report.finish().")
    nbformat.write(executed, out / "notebook.ipynb")
