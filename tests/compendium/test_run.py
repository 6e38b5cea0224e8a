import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from bs4 import BeautifulSoup

from markercheck import load_results
from markercheck.compendium.output import read_folder

ODD_NAME = "<script>a$b$"


@pytest.fixture(scope="module")
def finished(make_toy, tmp_path_factory):
    """One run, from another working folder, with a parameter file and a module that must not be imported."""
    toy, elsewhere = make_toy(), tmp_path_factory.mktemp("elsewhere")
    toy.notebook(
        "toy",
        edit=(
            "report.methods(",
            "import psutil, sys, warnings; warnings.warn('careful'); print(data)\n"
            "report.record(python=sys.prefix, ports=len(psutil.Process().net_connections()))\n"
            "report.methods(",
        ),
    )
    (toy.root / "data" / "mine.yml").write_text("data: doses.csv\nlabels: [007, no]\ncolumn: dose\n")
    (elsewhere / "random.py").write_text("raise SystemExit('Not the standard library.')")
    words = ["run", "toy", "--params", toy.root / "data/mine.yml", "-p", "column", ODD_NAME]
    command = [sys.executable, "-P", "-m", "markercheck", "--source", toy.root, *words]
    result = subprocess.run(command, cwd=elsewhere, capture_output=True, text=True)
    assert result.returncode == 0 and "standard library" not in result.stderr, result.stderr
    return toy, elsewhere / "results" / "toy", result


def test_run_writes_every_file_and_prints_the_verdict(finished):
    _, out, result = finished
    assert set(read_folder(out)) == {
        *("report.html", "notebook.ipynb", "results.json"),
        *("figures/doses.png", "figures/doses.svg", "figures/sketch.png", "figures/sketch.svg"),
        "tables/summary.csv",
    }
    assert load_results(out)["mean"] == 6
    assert load_results(out)["labels"] == ["007", "no"]
    assert "The answer is 6.0." in result.stdout
    assert "careful" in result.stderr
    nbformat.validate(nbformat.read(out / "notebook.ipynb", 4))


def test_the_worker_is_this_python_and_opens_no_port(finished):
    results = load_results(finished[1])
    assert results["python"] == sys.prefix
    assert results["ports"] == 0


def test_shared_files_hold_no_patients_folders_or_book_cells(finished):
    toy, out, _ = finished
    for name, content in read_folder(out).items():
        for private in ("PATIENT-", str(toy.root), str(out), "Our own cohort", "UserWarning"):
            assert private.encode() not in content, (name, private)


def test_report_opens_with_the_verdict_and_needs_nothing_else(finished):
    page = BeautifulSoup((finished[1] / "report.html").read_bytes(), "html.parser")
    words = page.main.get_text()
    assert page.main.find(True).get_text().split() == ["VerdictThe", "answer", "is", "6.0."]
    assert words.count("The answer is") == 1
    assert "We took the mean." in words and "read_csv" not in words
    assert [tag["src"][:5] for tag in page.select("[src]")] == ["data:"] * 2
    assert not page.select("[href]")


def test_the_saved_notebook_has_one_parameters_cell_and_each_picture_once(finished):
    saved = nbformat.read(finished[1] / "notebook.ipynb", 4)
    cells = {cell.metadata.tags[0]: cell for cell in saved.cells if cell.metadata.tags}
    assert list(cells) == ["parameters", "step", "report"]
    assert "data: Path | None = Path('doses.csv')  # A table with" in cells["parameters"].source
    assert cells["step"].outputs == [] and cells["report"].metadata.jupyter.source_hidden
    assert nbformat.writes(saved).count("iVBORw0KGgo") == 2  # how a PNG starts


def test_the_books_own_parameters_are_accepted_but_not_listed(finished):
    toy, out, _ = finished
    for shown in (toy.command("list", "toy").output, (out / "report.html").read_text("utf-8")):
        assert "include_patients" in shown and "chapter" not in shown
    assert load_results(out).parameters["chapter"] == 0


def test_a_column_name_stays_text_in_the_report(finished):
    page = BeautifulSoup((finished[1] / "report.html").read_bytes(), "html.parser")
    assert not page.main.select("script")
    assert f"The mean of {ODD_NAME} in" in page.main.get_text()
    assert page.select_one("#doses img")["alt"] == ODD_NAME
    assert [maths.get_text() for maths in page.select(".math")] == [r"\(m\)"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["toyy"], "Did you mean 'toy'?"),
        (["toy", "-p", "sead", "3"], "Did you mean 'seed'?"),
        (["toy", "-p", "seed", "many"], "seed must be a whole number"),
        (["toy", "-p", "data", "absent.csv"], "there is no file 'absent.csv'"),
        (["toy"], "markercheck did not write"),
    ],
)
def test_mistakes_stop_the_run_before_any_worker(toy, tmp_path, monkeypatch, words, message):
    monkeypatch.delattr("markercheck.compendium.run.workers")
    (tmp_path / "report.html").write_text("mine")
    result = toy.command("run", *words, "--out", tmp_path)
    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)
    assert message in result.output
    assert read_folder(tmp_path) == {"report.html": b"mine"}


@pytest.mark.parametrize(
    ("failure", "message", "traceback"),
    [
        ("raise mc.InputError('Mend the column.')", "Error: Mend the column.", False),
        ("1 / 0", "by zero", True),
        ("import os; os._exit(1)", "perhaps for want of memory", False),
    ],
)
def test_a_failed_run_gives_its_cause_and_leaves_earlier_output(finished, toy, failure, message, traceback):
    out = finished[1]
    before = read_folder(out)
    toy.notebook("toy", f"report.record(mean=0)\nreport.finish()\n{failure}")
    result = toy.command("run", "toy", "--out", out)
    assert result.exit_code == 1
    assert message in result.output
    assert ("Traceback" in result.output) == traceback
    assert read_folder(out) == before


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("words", [["run", "toy"], ["book"]])
def test_ctrl_c_stops_every_process_and_leaves_earlier_output(finished, toy, tmp_path, words):
    out, started = finished[1], tmp_path / "started"
    before = read_folder(out)
    toy.notebook(
        "toy",
        f"""
        import multiprocessing.pool, signal, subprocess, sys
        threads = multiprocessing.pool.ThreadPool(2)  # with locks, as in joblib
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # as deaf as compiled code
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        Path({str(started)!r}).touch()
        time.sleep(600)
        """,
    )
    command = [sys.executable, "-m", "markercheck", "--source", toy.root, *words, "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as running:
        while not started.exists():
            assert running.poll() is None
            time.sleep(0.05)
        family = psutil.Process(running.pid).children(recursive=True)
        running.send_signal(signal.SIGINT)
        # Far short of the notebook's sleep.
        complaint = running.communicate(timeout=30)[1]
    assert (running.returncode, complaint.strip()) == (130, "Stopped. Earlier output is untouched.")
    assert len(family) >= 2
    assert all(left.status() == psutil.STATUS_ZOMBIE for left in psutil.wait_procs(family, timeout=0.5)[1])
    assert read_folder(out) == before


def test_a_worker_ends_with_a_command_that_is_killed(toy, tmp_path):
    toy.notebook("toy", "import os, sys; print(os.getpid(), file=sys.stderr); time.sleep(600)")
    command = [sys.executable, "-m", "markercheck", "--source", toy.root, "run", "toy"]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True) as running:
        worker = psutil.Process(int(running.stderr.readline().split()[-1]))
        running.kill()
    assert all(left.status() == psutil.STATUS_ZOMBIE for left in psutil.wait_procs([worker], timeout=5)[1])


def test_a_long_temporary_folder_serves_and_is_left_empty(toy, tmp_path, monkeypatch):
    (deep := tmp_path / ("long" * 40)).mkdir()
    monkeypatch.setenv("TMPDIR", str(deep))
    monkeypatch.setattr("tempfile.tempdir", None)
    toy.notebook("toy", "report.verdict('Done.')")
    assert toy.command("run", "toy", "--out", tmp_path / "out").exit_code == 0
    assert not list(deep.iterdir())


def test_a_warning_reaches_the_terminal_while_the_notebook_runs(toy, tmp_path):
    heard = tmp_path / "heard"
    waiting = f"while not Path({str(heard)!r}).exists(): time.sleep(0.05)"
    toy.notebook("toy", f"import sys; print('This will take long.', file=sys.stderr)\n{waiting}")
    command = [sys.executable, "-m", "markercheck", "--source", toy.root, "run", "toy"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as running:
        first = running.stderr.readline()
        heard.touch()
    assert (first, running.returncode) == ("toy: This will take long.\n", 0)


def papermill(toy, folder, *words):
    command = [sys.executable, "-m", "papermill", toy.root / "notebooks/toy.ipynb", "out.ipynb", *words]
    command[3] = str(command[3]).replace("{", "{{").replace("}", "}}")
    path = os.pathsep.join([str(os.path.dirname(sys.executable)), os.environ["PATH"]])  # noqa: PTH120
    return subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )


def test_plain_papermill_gets_typed_values_and_patients_when_asked(toy):
    given = ["-p", "data", "doses.csv", "-p", "labels", "[a, b]", "-p", "include_patients", "true"]
    done = papermill(toy, toy.root / "data", *given)
    assert done.returncode == 0, done.stderr
    stored = json.loads((toy.root / "data/results/toy/results.json").read_bytes())
    assert stored["values"]["labels"] == ["a", "b"]
    assert stored["tables"]["patients"]["rows"][0] == ["PATIENT-1", 1, 4]


def test_edited_patient_rows_stop_the_command_and_papermill_before_the_analysis(toy, tmp_path, monkeypatch):
    out = tmp_path / "results" / "toy"
    toy.command("run", "toy", "-p", "data", toy.data, "-p", "include_patients", "true", "--out", out)
    with (out / "tables" / "patients.csv").open("a") as table:
        table.write("my note")
    before = read_folder(out)
    toy.notebook("toy", "1 / 0")
    monkeypatch.delattr("markercheck.compendium.run.workers")
    for complaint in (toy.command("run", "toy", "--out", out).output, papermill(toy, tmp_path).stderr):
        assert "'tables/patients.csv', which changed" in complaint
    assert read_folder(out) == before


def test_plain_papermill_stops_at_a_misspelt_parameter(toy, tmp_path):
    done = papermill(toy, tmp_path, "-p", "colum", "dose")
    assert done.returncode != 0
    assert "There is no parameter 'colum'. Did you mean 'column'?" in done.stderr
    assert not (tmp_path / "results").exists()


def test_a_notebook_of_ones_own_may_print_use_pyplot_and_start_processes(toy, tmp_path):
    cell = """
        %matplotlib inline
        import joblib, matplotlib.pyplot as plt
        print("<total>", sum(joblib.Parallel(2)(joblib.delayed(abs)(-i) for i in range(4))))
        plt.plot([1, 2]);
        """
    toy.notebook("toy", cell)
    assert toy.command("run", "toy", "--out", tmp_path).exit_code == 0
    page = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser")
    assert [shown.get_text() for shown in page.main.select("pre")] == ["<total> 6\n"]
    assert [image["src"][:33] for image in page.main.select("img")] == ["data:image/png;base64,iVBORw0KGgo"]
