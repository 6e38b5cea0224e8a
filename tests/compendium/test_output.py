import signal
from pathlib import Path

import pytest

from markercheck import InputError
from markercheck.compendium.output import publish, read_folder
from markercheck.compendium.results import Results

FIRST = {"report.html": b"first", "figures/old.png": b"old", "figures/edited.png": b"old"}


def test_a_second_run_replaces_and_removes_only_our_own_files(tmp_path):
    publish(tmp_path, FIRST)
    (tmp_path / "figures" / "mine.png").write_bytes(b"mine")
    (tmp_path / "figures" / "edited.png").write_bytes(b"edited")
    publish(tmp_path, {"report.html": b"second"})
    assert read_folder(tmp_path) == {
        "report.html": b"second",
        "figures/mine.png": b"mine",
        "figures/edited.png": b"edited",
    }


@pytest.mark.parametrize("theirs", ["report.html", "tables/new.csv", "tables"])
def test_an_edited_or_foreign_file_is_never_overwritten(tmp_path, theirs):
    publish(tmp_path, FIRST)
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_bytes(b"mine")
    before = read_folder(tmp_path)
    with pytest.raises(InputError, match="Nothing was overwritten"):
        publish(tmp_path, {"report.html": b"second", "tables/new.csv": b"new"})
    assert read_folder(tmp_path) == before


def run_files(*names, patients):
    results = Results(notebook="toy", parameters={"include_patients": patients})
    return dict.fromkeys(names, b"rows") | {"results.json": results.model_dump_json().encode()}


@pytest.mark.parametrize("name", ["tables/patients.csv", "tables/scores.csv", "report.html"])
@pytest.mark.parametrize("results_deleted", [False, True])
def test_edited_patient_rows_stop_every_later_run_until_they_are_moved(tmp_path, name, results_deleted):
    publish(tmp_path, run_files(name, "tables/untouched.csv", patients=True))
    (tmp_path / name).write_bytes(b"rows and my notes")
    if results_deleted:
        (tmp_path / "results.json").unlink()
    before = read_folder(tmp_path)
    for patients in (False, True, False):
        with pytest.raises(InputError, match=f"{name}.*may list patients"):
            publish(tmp_path, run_files(patients=patients))
        assert read_folder(tmp_path) == before
    (tmp_path / name).unlink()
    publish(tmp_path, run_files(patients=False))
    assert list(read_folder(tmp_path)) == ["results.json"]


@pytest.mark.parametrize(("name", "patients"), [("tables/summary.csv", False), ("figures/roc.svg", True)])
def test_an_edited_file_without_patients_stays_and_stops_nothing(tmp_path, name, patients):
    publish(tmp_path, run_files(name, patients=patients))
    (tmp_path / name).write_bytes(b"edited")
    publish(tmp_path, run_files(patients=False))
    assert (tmp_path / name).read_bytes() == b"edited"


def test_a_full_disk_leaves_the_earlier_output(tmp_path, monkeypatch):
    publish(tmp_path, FIRST)
    write = Path.write_bytes

    def fill_up(path, content):
        if path.name == "new.csv":
            raise OSError("No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(OSError, match="No space"):
        publish(tmp_path, {"report.html": b"second", "tables/new.csv": b"new"})
    assert read_folder(tmp_path) == FIRST


def test_ctrl_c_cannot_mix_two_runs(tmp_path, monkeypatch):
    publish(tmp_path, FIRST)
    replace, second = Path.replace, dict.fromkeys(FIRST, b"second")
    monkeypatch.setattr(Path, "replace", lambda *paths: (signal.raise_signal(signal.SIGINT), replace(*paths)))
    publish(tmp_path, second)
    assert read_folder(tmp_path) == second
