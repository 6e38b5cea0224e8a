"""How kernels are compiled and where the compiled code is kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from ..resources import cache_folder

# Numba notices only edits to a function's own file. A folder per version of them all is never stale.
_FILES = sorted(Path(__file__).parent.glob("[!_]*.py"))
_SOURCES = b"".join(path.read_bytes() for path in _FILES)
_CONFIG: Any = numba.config
_CACHE = Path(_CONFIG.CACHE_DIR or cache_folder("kernels")) / hashlib.sha256(_SOURCES).hexdigest()[:16]


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compile_lazily(function: Callable[..., Any]) -> Any:
        # Without reference counting (_nrt), threads that share an array do not contend for its counter.
        defaults: dict[str, Any] = {
            "fastmath": False,
            "error_model": "numpy",
            "_nrt": False,
            "no_cfunc_wrapper": True,
        }
        elsewhere, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, str(_CACHE)
        try:
            return numba.njit(**(defaults | options))(function)
        finally:
            _CONFIG.CACHE_DIR = elsewhere

    return compile_lazily


entry = _compiler(cache=True, nogil=True)  # Called from Python, by any thread.
kernel = _compiler(no_cpython_wrapper=True)  # Called only by other kernels.
inlined = _compiler(no_cpython_wrapper=True, forceinline=True)
summing = _compiler(no_cpython_wrapper=True, fastmath={"reassoc", "contract"})  # Free to reorder its sums.
