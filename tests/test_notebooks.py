"""Every notebook runs with no downloaded data, keeps the conventions, and can be edited like any other."""

import ast
import os
import sys
from base64 import b64decode
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from markercheck import load_results
from markercheck.compendium.execute import execute, workers
from markercheck.compendium.notebooks import (
    code_cells,
    notebook_paths,
    parameters_of,
    read_notebook,
    tagged,
    with_parameters,
)
from markercheck.compendium.pages import copy_files
from markercheck.compendium.parameters import check
from markercheck.compendium.schedule import run_studies
from markercheck.compendium.studies import Study
from markercheck.resources import ROOT

NOTEBOOKS = list(notebook_paths(ROOT))
# Lines in a step. Two chapters spell out a whole calculation in one, to compare it with the package's.
LONGEST_STEP, LONGER_STEPS = 12, {"how-we-know": 14, "real-records": 19}
SMALLEST = {
    "added-value": {"n_shuffles": 19, "n_shuffles_lasso": 19, "n_shuffles_cv": 1, "repeats": 2},
    "calibration": {"n_cohorts": 2, "n_shuffles": 19, "n_cohorts_paper": 2},
    "cross-study": {"tune_gamma": False},
    "independent-validation": {"n_permutations": 19, "n_random": 19, "n_genes": 50},
    "optimism": {"sizes": [10, 20], "n_repeats": 2, "n_rounds": 10, "n_genes": 50},
    "planning": {"gains": [0.02], "sizes": [60, 120], "n_cohorts": 2, "n_shuffles": 19},
    "power": {"n_cohorts": 2, "n_patients": 100, "n_shuffles": 19},
    "published-gene-sets": {"n_random": 19},
    "real-records": {"n_samples": 1, "n_shuffles": 19, "n_shuffles_real": 19},
    "shuffle-test": {"n_shuffles": 19, "n_shuffles_custom": 3},
    "validation-method": {"n_measured": 100, "n_genes": 10, "n_pilots": 2},
}
# This chapter is about particular downloads, so noise takes their place.
STAND_INS = {
    "published-gene-sets": """
import numpy as np, pandas as pd, markercheck as mc

def noise(name):
    ids, genes = [f"{name}-{i}" for i in range(32)], [f"G{i}" for i in range(100)]
    values = pd.DataFrame(np.random.default_rng(int(name[3:])).normal(size=(100, 32)), genes, ids)
    classes = {"stage": ["early", "advanced"], "platinum": ["resistant", "sensitive"]}
    classes["site"] = ["Norway", "Norway", "US", "US"]
    samples = pd.DataFrame({column: np.resize(each, 32) for column, each in classes.items()}, ids)
    return mc.Expression(values, samples, name=name)

sets = {name: [f"G{i + j}" for j in range(9)] for i, name in enumerate(mc.gevaert_table_2()["gene_set"][:3])}
mc.load_cohort, mc.load_gene_sets = noise, lambda name: sets
"""
}


@pytest.fixture(autouse=True)
def no_data(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("MARKERCHECK_CACHE", str(tmp_path_factory.getbasetemp() / "notebooks"))
    monkeypatch.setenv("MARKERCHECK_OFFLINE", "1")
    monkeypatch.setenv("MARKERCHECK_JOBS", "1")
    monkeypatch.delenv("MARKERCHECK_DATA", raising=False)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs(name, tmp_path):
    notebook = read_notebook(ROOT, name)
    if name in STAND_INS:
        for cell in code_cells(notebook):
            cell.source = cell.source.replace('fetch("hgnc.table.rda");', STAND_INS[name])
    parameters = check(SMALLEST.get(name, {}), parameters_of(notebook))
    with workers(1) as pool:
        pool.submit(execute, with_parameters(notebook, parameters), tmp_path, name, {}).result()
    results, saved = load_results(tmp_path), (tmp_path / "notebook.ipynb").read_bytes()
    assert results.parameters.keys() == parameters_of(notebook).keys()
    assert results.verdict or results.sentences or results.tables
    assert saved.count(b"iVBORw0KGgo") == len(results.figures)  # how a PNG starts


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_holds_no_outputs_and_explains_valid_defaults(name):
    notebook = read_notebook(ROOT, name)
    assert notebook.cells[0].source.startswith("# ")
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert sum(tagged(cell, "parameters") for cell in notebook.cells) <= 1
    known = parameters_of(notebook)
    assert [name for name, parameter in known.items() if not parameter.help] == []
    defaults = {name: parameter.default for name, parameter in known.items()}
    assert check(defaults, known) == defaults


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_analysis_is_in_short_steps_that_report_nothing(name):
    steps = [cell.source for cell in code_cells(read_notebook(ROOT, name)) if tagged(cell, "step")]
    assert steps
    for step in steps:
        assert len([line for line in step.splitlines() if line]) <= LONGER_STEPS.get(name, LONGEST_STEP), step
        assert "report" not in {
            node.id for node in ast.walk(ast.parse(step)) if isinstance(node, ast.Name)
        }, step


def run_in_jupyter(cells, folder, monkeypatch):
    """Run cells in a new kernel; give the PNGs that they showed, as a picture or inside HTML."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in cells])
    NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": folder}}).execute()

    def pictures(cell):
        shown = [output.get("data", {}) for output in cell.outputs]
        inside = [data.get("text/html", "").partition("base64,")[2].partition('"')[0] for data in shown]
        return [b64decode(png) for png in (*inside, *(data.get("image/png") for data in shown)) if png]

    return [pictures(cell) for cell in notebook.cells]


def test_a_downloaded_chapter_can_be_edited_added_to_and_run_twice(tmp_path, monkeypatch):
    name = "optimism"
    study = Study(id="chapter", notebook=name, title="A chapter", parameters=SMALLEST[name])
    with workers(1) as pool:
        [run] = run_studies(ROOT, {"chapter": study}, pool, tmp_path, quick=False, require_all=True).values()
    copy_files(run, tmp_path / "page")

    cells = []
    for cell in code_cells(nbformat.read(tmp_path / "page" / "chapter.ipynb", 4)):
        if tagged(cell, "parameters"):
            cells += [cell.source.replace("n_repeats: int = 2  #", "n_repeats: int = max(1, 3)  #")]
            cells += ["import math\nmine: float = math.sqrt(2)\nprint(mine)"]
        else:
            cells += [cell.source, cell.source]
    shown = run_in_jupyter(cells, tmp_path, monkeypatch)

    out = tmp_path / "results" / name
    edited = load_results(out)
    assert edited.parameters == run.results.parameters | {"n_repeats": 3}
    assert edited.values != run.results.values
    assert len(edited.sentences) == len(run.results.sentences)
    # A cell's second output replaces its first.
    on_screen = [png for pictures in dict(zip(cells, shown, strict=True)).values() for png in pictures]
    assert on_screen and sorted(on_screen) == sorted(path.read_bytes() for path in out.glob("figures/*.png"))


def test_a_plot_shows_once_with_or_without_pyplot(tmp_path, monkeypatch):
    keep = "report.figure(plot, 'plot', caption='A line.', alt='A line.')"
    draw = "plot = styled(lambda: new_figure(2).subplots().plot([1, 2])[0].figure)()"
    cells = [
        ("from markercheck.plots.style import new_figure, styled", 0),
        (f"{draw}\nplot", 1),
        ("from markercheck.compendium.report import Report\nreport = Report('mine', globals())", 0),
        *[(keep, 0), (keep, 0)],
        (f"plot.axes[0].set_title('Changed')\n{keep}", 1),
        *[(draw, 0), (keep, 1), (keep, 1)],
        ("%matplotlib inline\nimport matplotlib.pyplot", 0),
        *[(f"{draw}\nplot", 1), (keep, 0)],
    ]
    shown = run_in_jupyter([source for source, _ in cells], tmp_path, monkeypatch)
    assert [len(pictures) for pictures in shown] == [count for _, count in cells]
    assert shown[1] == shown[7] == shown[10] != shown[5]
