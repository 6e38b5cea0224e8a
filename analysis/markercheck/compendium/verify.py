"""The reviewer's check: do the book's numbers come out again?"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from ..errors import BuildError, InputError
from ..resources import cache_folder
from . import expected
from .execute import workers
from .expected import Finding, Findings
from .schedule import run_studies
from .studies import Study

NOTES_SHOWN = 8


class Comparison(NamedTuple):
    """One study against its expected values. The notes are its differences, or why it was left out."""

    status: Literal["matches", "DIFFERS", "left out"]
    notes: Sequence[str]
    matches: int = 0


def findings_in(book: Path, studies: Mapping[str, Study]) -> Findings:
    """Read the results of a book that is already built."""
    if not (book / "findings.json").is_file():
        raise InputError(f"{book} is not a built book: it has no findings.json.")
    built = Findings.model_validate_json((book / "findings.json").read_bytes())
    absent = Finding(left_out="It is not in that book.")
    return Findings(quick=built.quick, studies={name: built.studies.get(name, absent) for name in studies})


def run_afresh(root: Path, studies: Mapping[str, Study], *, quick: bool, require_all: bool) -> Findings:
    """Run the studies with no stored result, parsed file or compiled code. Only downloads are reused."""
    downloads = cache_folder("downloads").absolute()
    downloads.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="markercheck-", ignore_cleanup_errors=True) as empty:
        Path(empty, "downloads").symlink_to(downloads, target_is_directory=True)
        with workers(len(studies), MARKERCHECK_CACHE=empty, NUMBA_CACHE_DIR=empty) as pool:
            store = Path(empty, "studies")
            runs = run_studies(root, studies, pool, store, quick=quick, require_all=require_all)
    return Findings(quick=quick, studies=runs)


def update(root: Path, findings: Findings) -> None:
    """Make these findings the expected values of the studies that ran."""
    for name, finding in findings.studies.items():
        if finding.results:
            path = expected.expected_path(root, name, quick=findings.quick)
            expected.write_expected(path, finding.results, finding.lacking)
            print(f"Wrote {path}")


def check(root: Path, studies: Mapping[str, Study], findings: Findings, *, require_all: bool) -> None:
    """Print a row for each study and then its first differences, and fail unless all is well."""
    found = {
        name: _compare(finding, expected.expected_path(root, name, quick=findings.quick), studies[name])
        for name, finding in findings.studies.items()
    }
    width = max(map(len, found), default=0) + 5
    print(f"\n{'Study':{width}}{'Result':10}{'Matches':>8}{'Differences':>13}")
    for name, (status, notes, matches) in found.items():
        print(f"{name:{width}}{status:10}{matches:8,}{len(notes) * (status == 'DIFFERS'):13,}")
    print(*(f"\n{name}: {note[:400]}" for name in found for note in found[name].notes[:NOTES_SHOWN]), sep="")
    for name in (name for name in found if found[name].matches and studies[name].unsteady):
        print(f"{name}: not compared, as they vary with the processor: {'; '.join(studies[name].unsteady)}.")
    relative, absolute = expected.RELATIVE_TOLERANCE, expected.ABSOLUTE_TOLERANCE
    print(f"Tolerances: relative {relative:g}, absolute {absolute:g}; counts exact.")
    if differing := [name for name in found if found[name].status == "DIFFERS"]:
        raise BuildError(f"These studies differ: {', '.join(differing)}.")
    if not (matches := sum(each.matches for each in found.values())):
        raise BuildError("Nothing was checked.")
    left_out = sum(each.status == "left out" for each in found.values())
    if left_out and require_all:
        raise BuildError(f"{left_out} of {len(found)} studies were left out.")
    print(f"All {matches:,} items checked match. Studies left out: {left_out} of {len(found)}.")


def _compare(finding: Finding, path: Path, study: Study) -> Comparison:
    """A missing or an extra item is a difference too."""
    if finding.results is None:
        return Comparison("left out", [finding.left_out])
    if not path.exists():
        return Comparison("DIFFERS", ["it has no expected values"])
    stored = json.loads(path.read_bytes())
    if lacking := sorted(finding.lacking.difference(stored["lacking"])):
        return Comparison("left out", [f"It ran without {', '.join(lacking)}."])
    ours, wanted = expected.reported(finding.results), stored["reported"]
    compared = [name for name in wanted | ours if name not in study.unsteady]
    differences = [
        f"{name}: expected {wanted.get(name, 'nothing')}, got {ours.get(name, 'nothing')}"
        for name in compared
        if not (name in ours and name in wanted and expected.agree(ours[name], wanted[name]))
    ]
    return Comparison("DIFFERS" if differences else "matches", differences, len(compared) - len(differences))
