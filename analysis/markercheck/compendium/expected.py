"""data/expected: the numbers that each study should give, and what counts as the same number."""

import json
import math
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from .results import Results

# Wide enough for another BLAS or compiler, and far narrower than anything that the book prints.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-5, 1e-7
_NUMBER = re.compile(r"([−-]?\d+(?:\.\d+)?)")


class Finding(BaseModel):
    """What one study gave, or why it was left out."""

    results: Results | None = None
    left_out: str = ""
    # The files and studies that it, or a study it reads, had to do without.
    lacking: set[str] = set()


class Findings(BaseModel):
    """What the studies of one build gave. A built book keeps this as findings.json."""

    quick: bool
    studies: Mapping[str, Finding]


def expected_path(root: Path, study: str, *, quick: bool) -> Path:
    """Say where a study's expected values are kept."""
    return root / "data" / "expected" / ("quick" if quick else "full") / f"{study}.json"


def expected_seconds(root: Path, study: str, *, quick: bool) -> float:
    """Say how long a study took when its values were written. A new one is given a minute."""
    path = expected_path(root, study, quick=quick)
    return max(json.loads(path.read_bytes())["seconds"], 1) if path.exists() else 60


def reported(results: Results) -> dict[str, Any]:
    """List all that a study reports: recorded values, table rows, and the numbers in its prose."""
    found = {f"value {name}": value for name, value in results.values.items()}
    prose = {"verdict": results.verdict} | {f"sentence {i}": s for i, s in enumerate(results.sentences, 1)}
    prose |= {f"caption of figure {name}": figure["caption"] for name, figure in results.figures.items()}
    for name, table in results.tables.items():
        found |= {f"table {name}, row {i}": row for i, row in enumerate(table.rows, 1)}
        prose[f"caption of table {name}"] = table.caption
    return found | {name: numbers for name, text in prose.items() if (numbers := _NUMBER.findall(text))}


def write_expected(path: Path, results: Results, lacking: Collection[str]) -> None:
    """Write a study's expected values, one to a line so that a change reads well in a diff."""
    rounded = json.loads(json.dumps(reported(results)), parse_float=lambda text: float(f"{float(text):.9g}"))
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(value)}" for name, value in rounded.items())
    head = f'"seconds": {results.seconds}, "lacking": {json.dumps(sorted(lacking))}'
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'{{{head}, "reported": {{\n{lines}\n}}}}\n', "utf-8")


def agree(ours: Any, expected: Any) -> bool:
    """Compare two reported items under the stated tolerances."""
    match ours, expected:
        case dict(), dict():
            return ours.keys() == expected.keys() and all(agree(ours[key], expected[key]) for key in ours)
        case list(), list():
            return len(ours) == len(expected) and all(map(agree, ours, expected))
        case (float(), float() | int()) | (int(), float()):
            return math.isclose(ours, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
        case str(), str():
            pieces, wanted = _NUMBER.split(ours), _NUMBER.split(expected)
            return pieces[::2] == wanted[::2] and all(map(_printed_alike, pieces[1::2], wanted[1::2]))
    return bool(ours == expected)


def _printed_alike(ours: str, expected: str) -> bool:
    """Allow a printed decimal to round the other way; whole numbers must be equal."""
    decimals = len(expected.partition(".")[2])
    gap = abs(float(ours.replace("−", "-")) - float(expected.replace("−", "-")))
    return gap <= (1.001 * 10**-decimals if decimals else 0)
