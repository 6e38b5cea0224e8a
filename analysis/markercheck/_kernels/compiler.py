"""How kernels are compiled and where the compiled code is kept.

Numba pastes a function's code into every caller, to be optimised and translated again at each level.
Here a kernel becomes machine code once, and its callers refer to it by name.
"""

import hashlib
import pickle
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
from llvmlite.binding import ObjectFileRef
from numba.core import caching, codegen, compiler, config, registry, serialize, types

from ..resources import cache_folder

_FOLDER = Path(vars(config)["CACHE_DIR"] or cache_folder("kernels"))
# Code that is named after all the sources is never stale.
_SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("[!_]*.py"))]


class _Library(codegen.JITCodeLibrary):
    """One kernel's code. `needs` holds the machine code of every kernel below it."""

    needs: frozenset[bytes] = frozenset()

    def add_linking_library(self, library: Any) -> None:
        self.needs |= getattr(library, "needs", set())
        if hasattr(library, "machine_code"):
            self.needs |= {library.machine_code}
        else:  # An inlined kernel, or one of Numba's own functions.
            super().add_linking_library(library)


class _Pipeline(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        library: Any = _Library(self.state.targetctx.codegen(), function.__name__)
        library.enable_object_caching()
        self.state.library, inlined = library, self.state.flags.forceinline
        result = super().compile_extra(function)
        if not inlined:
            library.machine_code = library._get_compiled_object()
        return result


class _Cache(caching.NullCache):
    """Keeps an entry and all that it needs in one file, which is written whole or not at all.

    Numba's own cache numbers its files, so two processes that compile at once can swap their code.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def _file(self, signature: Any, target: Any) -> Path:
        key = repr((_SOURCES, numba.__version__, sys.version, target.magic_tuple(), signature))
        return _FOLDER / f"{self.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            needs, own, rest = pickle.loads(self._file(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        for machine_code in needs:
            context.codegen()._engine._ee.add_object_file(ObjectFileRef.from_data(machine_code))
        result = compiler.CompileResult._rebuild(context, *rest)
        result.library.needs, result.library.machine_code = needs, own
        return result

    def save_overload(self, signature: Any, result: Any) -> None:
        stored = result.library.needs, result.library.machine_code, result._reduce()
        draft = _FOLDER / uuid4().hex
        with suppress(OSError):  # Where nothing can be written, each run compiles for itself.
            _FOLDER.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(serialize.dumps(stored))
            draft.replace(self._file(signature, result.codegen))


class _Kernel(registry.CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Compile once for each type, and not again for each constant that a caller passes."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def __reduce__(self) -> Any:
        """Travel by name, so that a worker uses its own cache."""
        return self.py_func.__name__


def kernel(function: Any, from_python: bool = False, inline: bool = False, reorder: bool = False) -> Any:
    """Compile a function when it is first needed."""
    # Without reference counting (_nrt), threads that share an array do not contend for its counter.
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "_nrt": False, "forceinline": inline}
    wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": not from_python}
    maths = {"fastmath": {"contract", "reassoc"} if reorder else {"contract"}}  # a * b + c rounds only once.
    compiled: Any = _Kernel(function, targetoptions=options | wrappers | maths, pipeline_class=_Pipeline)
    if from_python:
        compiled._cache = _Cache(function.__name__)
    return compiled


entry = partial(kernel, from_python=True)
inlined = partial(kernel, inline=True)
summing = partial(kernel, reorder=True)
