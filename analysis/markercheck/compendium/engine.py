"""A papermill engine that runs cells in this process's IPython.

A Jupyter kernel would import the libraries and load the compiled code again for every notebook.
"""

import gc
import sys
from base64 import b64encode
from contextlib import redirect_stderr
from io import TextIOBase
from traceback import format_exception
from typing import Any

import matplotlib as mpl
import pandas as pd
import papermill
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import CapturedIO, capture_output
from nbformat import NotebookNode
from nbformat.v4 import new_output
from papermill.engines import Engine, NotebookExecutionManager, papermill_engines
from tqdm import tqdm
from traitlets.config import Config

from ..errors import BuildError, InputError
from .notebooks import tagged


class _Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """Let ``%matplotlib inline`` pass: there is no window to keep alive."""


class _Warnings(TextIOBase):
    """Passes warnings on to the terminal. They quote this computer's paths, so no notebook keeps them."""

    def __init__(self, label: str) -> None:
        self.label = label

    def write(self, warning: str) -> int:
        if warning.strip():
            tqdm.write(f"{self.label}: {warning.strip()}", file=sys.__stderr__)
        return len(warning)


class _InProcess(Engine):
    @classmethod
    def execute_managed_notebook(cls, run: NotebookExecutionManager, *_: str, label: str, **__: Any) -> None:
        shell = _Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        if shell.execution_count > 1:
            shell.reset()
            mpl.rc_file_defaults()
            pd.reset_option("^display")
        gc.freeze()  # What is left are libraries, which each search for garbage would go through again.
        for index, cell in enumerate(run.nb.cells):
            if cell.cell_type == "code":
                cell.execution_count = shell.execution_count
                # A step's own output may list patients. Its figure is shown later, with its caption.
                quiet = tagged(cell, "step") or cell.source.rstrip().endswith(";")
                shell.ast_node_interactivity = "none" if quiet else "last_expr"
                with shell.display_trap, capture_output() as shown, redirect_stderr(_Warnings(label)):
                    done = shell.run_cell(cell.source, store_history=True)
                error = done.error_before_exec or done.error_in_exec
                if isinstance(error, InputError):
                    raise error
                if error:
                    raise BuildError(f"A cell of {label} failed.\n\n{''.join(format_exception(error))}")
                cell.outputs = [] if tagged(cell, "step") else _outputs(shown)
            run.cell_complete(cell, index)


def _outputs(shown: CapturedIO) -> list[NotebookNode]:
    outputs = [new_output("stream", text=shown.stdout)] if shown.stdout else []
    for each in shown.outputs:
        data = {kind: b64encode(x).decode() if isinstance(x, bytes) else x for kind, x in each.data.items()}
        outputs.append(new_output("display_data", data, metadata=each.metadata))
    return outputs


def run_cells(notebook: NotebookNode, label: str, *, cwd: str, progress: bool) -> NotebookNode:
    """Return a notebook with its outputs, or raise the first failure."""
    papermill_engines.register("in-process", _InProcess)
    bar = {"desc": label, "leave": False, "disable": None, "bar_format": "{l_bar}{bar}| {elapsed}"}
    options = {"engine_name": "in-process", "kernel_name": "python3", "progress_bar": progress and bar}
    executed = papermill.execute_notebook(notebook, None, cwd=cwd, label=label, **options)
    for part in (executed, *executed.cells):
        del part.metadata["papermill"]
    return executed


# CPython keeps calls in small blocks of memory. A loop that chances to lie at a block's end maps and unmaps
# the next at each call, which can take 300 times as long. One huge call gets a block with room for the rest.
run_cells.__code__ = run_cells.__code__.replace(co_stacksize=2**16)
