"""Scheduling and caching, with a stand-in for the workers that notes what it was asked to run."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from markercheck import InputError
from markercheck.compendium import cache, schedule
from markercheck.compendium.execute import workers
from markercheck.compendium.expected import expected_path, write_expected
from markercheck.compendium.notebooks import parameters_of
from markercheck.compendium.output import write_folder
from markercheck.compendium.results import Results
from markercheck.compendium.studies import load_studies
from markercheck.datasets import files
from markercheck.resources import cache_folder

STUDY = {"notebook": "toy", "title": "A study"}


def run_all(toy, pool):
    studies, store = load_studies(toy.root), cache_folder("studies")
    return schedule.run_studies(toy.root, studies, pool, store, quick=False, require_all=False)


@pytest.fixture
def build(toy, monkeypatch):
    def run(during=lambda label: None, **fields):
        started = {}

        def execute(notebook, out, label, env):
            started[label] = int(env["MARKERCHECK_JOBS"])
            during(label)
            results = Results(
                notebook="toy", values={"seed": parameters_of(notebook)["seed"].default}, **fields
            )
            write_folder(out, {"results.json": results.model_dump_json().encode()})

        monkeypatch.setattr(cache, "execute", execute)
        with ThreadPoolExecutor(schedule.count_workers(-1)) as pool:
            run_all(toy, pool)
        return started

    return run


def test_studies_run_side_by_side_longest_first_within_the_cores(toy, build, monkeypatch):
    events, together = [], threading.Barrier(2, timeout=60)
    monkeypatch.setattr(schedule, "count_workers", lambda n_jobs: 2)
    toy.studies(
        {
            "last": STUDY | {"needs": ["short", "long", "middle"]},
            "short": STUDY,
            "long": STUDY,
            "middle": STUDY,
        }
    )
    for name, seconds in {"short": 1, "long": 90, "middle": 30}.items():
        write_expected(expected_path(toy.root, name, quick=False), Results(notebook="", seconds=seconds), [])

    def during(label):
        events.append(label)
        if label in ("long", "middle"):
            together.wait()

    assert build(during) == {"long": 1, "middle": 1, "short": 1, "last": 2}
    assert events[2:] == ["short", "last"]


def test_a_long_study_gets_its_share_of_a_large_machine(toy, build, monkeypatch):
    monkeypatch.setattr(schedule, "count_workers", lambda n_jobs: 8)
    times = {"short": 0, "middle": 30, "long": 90}
    toy.studies(dict.fromkeys(times, STUDY))
    for name, seconds in times.items():
        write_expected(expected_path(toy.root, name, quick=False), Results(notebook="", seconds=seconds), [])
    assert build() == {"long": 6, "middle": 2, "short": 1}


def test_a_rebuild_runs_only_what_changed_and_what_reads_it(toy, build):
    studies = {"a": STUDY, "b": STUDY, "reader": STUDY | {"needs": ["a"]}}
    toy.studies(studies)
    assert list(build()) == ["a", "b", "reader"]
    toy.notebook("toy", prose="Other words.")
    assert not build()
    toy.studies(studies | {"a": STUDY | {"parameters": {"seed": 2}}})
    assert list(build()) == ["a", "reader"]


@pytest.mark.parametrize("change", ["datum", "published number", "notebook", "package", "library"])
def test_no_change_is_answered_from_the_cache(toy, build, monkeypatch, tmp_path, change):
    table, module = tmp_path / "outside.csv", tmp_path / "markercheck" / "plots" / "style.py"
    module.parent.mkdir(parents=True)
    table.write_text("1")
    module.write_text("1")
    monkeypatch.setattr(cache, "PACKAGE", tmp_path / "markercheck")
    toy.studies({"a": STUDY | {"parameters": {"data": str(table)}}})
    assert build() and not build()
    {
        "datum": lambda: table.write_text("2"),
        "published number": lambda: (toy.root / "data" / "published.yml").write_text("2"),
        "notebook": lambda: toy.notebook("toy", edit=("mean()", "median()")),
        "package": lambda: module.write_text("2"),
        "library": lambda: monkeypatch.setattr(cache, "library_versions", lambda: {"numpy": "99"}),
    }[change]()
    assert build()


def test_a_catalogue_file_that_arrives_or_changes_is_noticed(build, monkeypatch, tmp_path):
    checksum = hashlib.sha256(b"sound").hexdigest()
    monkeypatch.setattr(files, "sources", lambda: {"cohort.rda": {"sha256": checksum, "url": "nowhere"}})
    monkeypatch.setattr(files, "requested", {})
    monkeypatch.setenv("MARKERCHECK_DATA", str(tmp_path))
    assert build(catalogue_files={"cohort.rda": None}) and not build()
    (tmp_path / "cohort.rda").write_bytes(b"sound")
    assert build(catalogue_files={"cohort.rda": checksum}) and not build()
    (tmp_path / "cohort.rda").write_bytes(b"changed")
    assert build()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"parameters": {"sed": 1}}, "Study b: There is no parameter 'sed'"),
        ({"needs": ["b"]}, "cycle"),
        ({"needs": ["c"]}, "no study 'c'"),
        ({"breif": True}, "breif"),
    ],
)
def test_a_mistake_in_any_study_stops_the_build_before_the_first_runs(toy, build, fields, message):
    toy.studies({"a": STUDY, "b": STUDY | fields})
    started = []
    with pytest.raises(InputError, match=message):
        build(started.append)
    assert not started


def test_a_study_inherits_nothing_from_the_one_before_it_in_its_worker(toy):
    leaving = "from markercheck.datasets import files\nfiles.requested['fish.gal'] = None\nleft = 1"
    leaving += "\nmpl.rc('lines', linewidth=9)\npd.options.display.precision = 9"
    signs = "['left' in globals(), mpl.rcParams['lines.linewidth'] == 9, pd.options.display.precision == 9]"
    record = "import os\nimport matplotlib as mpl\nimport pandas as pd\n"
    record += f"report.record(worker=os.getpid(), inherited=any({signs}))"
    toy.notebook("first", f"{record}\n{leaving}")
    toy.notebook("second", record, edit=("import os", "import os\nassert report.parameters['seed'] == 1"))
    toy.studies(
        {"a": STUDY | {"notebook": "first", "parameters": {"seed": 2}}, "b": STUDY | {"notebook": "second"}}
    )
    with workers(1) as pool:
        first, second = run_all(toy, pool).values()
    assert second.results.values == {"worker": first.results["worker"], "inherited": False}
    assert (first.lacking, second.lacking) == ({"fish.gal"}, set())
