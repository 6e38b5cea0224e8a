"""The reviewer's check: do the book's numbers come out again?"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import BaseModel

from ..errors import InputError
from ..resources import cache_folder
from .expected import agree, expected_path, reported, write_expected
from .results import Results
from .schedule import Run, run_studies
from .studies import Study


class Finding(BaseModel):
    """What one study gave."""

    results: Results | None
    left_out: str
    lacking: list[str]


class Findings(BaseModel):
    """What the studies of one build gave. A built book keeps this as findings.json."""

    quick: bool
    studies: dict[str, Finding]


@dataclass(frozen=True)
class Comparison:
    """One study against its expected values."""

    study: str
    status: Literal["matches", "DIFFERS", "left out"]
    matches: int = 0
    differences: list[str] = field(default_factory=list)
    note: str = ""


def findings_of(runs: Mapping[str, Run], *, quick: bool) -> Findings:
    """Gather the results of a build."""
    found = {
        name: Finding(results=r.results, left_out=r.left_out, lacking=r.lacking) for name, r in runs.items()
    }
    return Findings(quick=quick, studies=found)


def findings_in(book: Path, studies: Mapping[str, Study]) -> Findings:
    """Read the results of a book that is already built."""
    if not (book / "findings.json").is_file():
        raise InputError(f"{book} is not a built book: it has no findings.json.")
    built = Findings.model_validate_json((book / "findings.json").read_bytes())
    absent = Finding(results=None, left_out="It is not in that book.", lacking=[])
    return Findings(quick=built.quick, studies={name: built.studies.get(name, absent) for name in studies})


def run_afresh(root: Path, studies: Mapping[str, Study], *, quick: bool, require_all: bool) -> Findings:
    """Run the studies with no stored result, parsed file or compiled code. Only downloads are reused."""
    downloads = cache_folder("downloads").absolute()
    downloads.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="markercheck-", ignore_cleanup_errors=True) as empty:
        Path(empty, "downloads").symlink_to(downloads, target_is_directory=True)
        runs = run_studies(root, studies, quick=quick, require_all=require_all, caches=Path(empty))
        return findings_of(runs, quick=quick)


def write_all(root: Path, findings: Findings) -> list[Path]:
    """Make these findings the expected values of the studies that ran."""
    paths = []
    for name, finding in findings.studies.items():
        if finding.results:
            paths.append(expected_path(root, name, quick=findings.quick))
            write_expected(paths[-1], finding.results, finding.lacking)
    return paths


def compare(root: Path, findings: Findings) -> list[Comparison]:
    """Compare each study with its expected values. A missing or an extra item is a difference too."""
    return [
        _compare(name, finding, expected_path(root, name, quick=findings.quick))
        for name, finding in findings.studies.items()
    ]


def _compare(study: str, finding: Finding, path: Path) -> Comparison:
    if finding.results is None:
        return Comparison(study, "left out", note=finding.left_out)
    if not path.exists():
        return Comparison(study, "DIFFERS", differences=["it has no expected values"])
    stored = json.loads(path.read_bytes())
    if lacking := sorted(set(finding.lacking).difference(stored["lacking"])):
        return Comparison(study, "left out", note=f"It ran without {', '.join(lacking)}.")
    ours, expected = reported(finding.results), stored["reported"]
    names = expected | ours
    differences = [
        f"{name}: expected {expected.get(name, 'nothing')}, got {ours.get(name, 'nothing')}"
        for name in names
        if not (name in ours and name in expected and agree(ours[name], expected[name]))
    ]
    return Comparison(
        study, "DIFFERS" if differences else "matches", len(names) - len(differences), differences
    )


def tabulate(comparisons: list[Comparison], shown: int = 8) -> str:
    """Lay the comparisons out as a table, followed by the first few differences of each study."""
    width = max((len(each.study) for each in comparisons), default=0) + 5
    lines, notes = [f"{'Study':{width}}{'Result':10}{'Matches':>8}{'Differences':>13}"], [""]
    for each in comparisons:
        lines.append(f"{each.study:{width}}{each.status:10}{each.matches:8,}{len(each.differences):13,}")
        notes += [f"{each.study}: {note[:400]}" for note in (each.note, *each.differences[:shown]) if note]
    return "\n".join(lines + notes).rstrip()
