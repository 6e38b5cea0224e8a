"""Kernels call one another by name, so each must find its callees whether they were compiled or loaded."""

import os
import subprocess
import sys

PROGRAM = """
import pickle, sys
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from markercheck._kernels.shuffles import Deck, deal, draw_sources

rows, one = np.arange(6), np.zeros(1, int)
deck = Deck(1, rows, np.array([0, 6]), one, one, rows[None] * 1.0, np.zeros((0, 0)), 1.0)
source, design = np.zeros(6, np.uint32), np.zeros((1, 6))
if sys.argv[1] == "callee":
    draw_sources(deck, 0, 0, source)
    design[0] = source
else:
    designs = [design, design.copy(), design.copy()]
    list(ThreadPoolExecutor(3).map(lambda out: deal(deck, 0, source.copy(), out), designs))
    assert (design == designs).all()
assert pickle.loads(pickle.dumps(deal)) is deal
print(design[0], *(len(each.stats.cache_hits) for each in (draw_sources, deal)), sep=";")
"""


def run(cache, which, **settings):
    """Give the order that was dealt, and the cache's hits for the callee and the caller."""
    settings |= {"NUMBA_CACHE_DIR": str(cache)}
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM, which], env=os.environ | settings)
    return printed.decode().strip().split(";", 1)


def test_a_caller_is_compiled_against_a_cached_callee_and_then_loads_alone(tmp_path):
    orders, hits = zip(*(run(tmp_path, which) for which in ("callee", "caller", "caller")), strict=True)
    assert len(set(orders)) == 1
    assert hits == ("0;0", "1;0", "0;1")


def test_each_type_of_processor_has_its_own_code(tmp_path):
    runs = [run(tmp_path, "callee", **kind) for kind in ({"NUMBA_CPU_NAME": "generic"}, {})]
    assert runs[0] == runs[1]
    assert len(list(tmp_path.glob("*"))) == 2


def test_a_file_that_was_cut_short_is_replaced(tmp_path):
    first = run(tmp_path, "callee")
    (file,) = tmp_path.glob("*")
    size = file.stat().st_size
    os.truncate(file, size // 2)
    assert run(tmp_path, "callee") == first
    assert file.stat().st_size > size // 2


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    assert run(tmp_path / "file" / "cache", "callee")[1] == "0;0"
