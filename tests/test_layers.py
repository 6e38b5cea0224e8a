import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import markercheck

PACKAGE = Path(markercheck.__file__).parent
LAYERS = [
    *("errors", "resources", "display", "parallel", "_kernels", "exclusions", "standardising", "shapes"),
    *("times", "estimates", "censoring", "risk_sets", "multiplicity", "levels", "terms"),
    *("baseline", "outcome", "cohort", "yaml_file", "model_file", "units", "model", "summarising", "overlap"),
    *("io", "datasets", "survival", "shuffle", "expression", "simulation", "plots", "compendium", "cli"),
]


def test_imports_run_one_way():
    crossings = set()
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level and parts[0] in LAYERS:
                home = ".".join(["markercheck", *parts[:-1]])
                module = resolve_name("." * node.level + (node.module or ""), home)
                crossings |= {(parts[0], f"{module}.{name.name}".split(".")[1]) for name in node.names}
    assert ("shuffle", "survival") in crossings
    assert not {(user, used) for user, used in crossings if used in LAYERS[LAYERS.index(user) + 1 :]}


def test_only_the_kernels_are_compiled():
    compiling = re.compile(r"^\s*(from|import) (numba|llvmlite|[\w.]*_kernels\.compiler)\b", re.MULTILINE)
    homes = {path.parent.name for path in PACKAGE.rglob("*.py") if compiling.search(path.read_text("utf-8"))}
    assert homes == {"_kernels"}
