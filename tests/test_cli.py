import re
import subprocess
import sys

import pytest
import yaml
from click.testing import CliRunner

import markercheck as mc
from markercheck.cli import main
from markercheck.compendium.notebooks import parameters_of, read_notebook
from markercheck.compendium.parameters import read_parameter_file
from markercheck.compendium.studies import load_studies
from markercheck.resources import ROOT


def command(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize("name", ["", *main.commands])
def test_help_has_examples(name):
    assert f"  markercheck {name}" in command(*name.split(), "--help").output


def test_help_imports_no_heavy_library():
    script = (
        "import sys, markercheck.cli; print(*{'numpy', 'pandas', 'pydantic', 'nbformat'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_list_shows_notebooks_parameters_studies_and_cohorts():
    shown = command("list").output
    for name in ("added-value", "n_shuffles", "tcga-ovarian", *load_studies(ROOT)):
        assert name in shown
    assert "default: 10000" in " ".join(command("list", "added-value").output.split())


def test_init_writes_a_file_that_run_accepts_and_never_overwrites_it(tmp_path):
    table, written = tmp_path / "my patients.csv", tmp_path / "my patients.yml"
    rows = [f"P{i},{30 + 7 * i},{i % 2},{50 + i % 9},{i * 0.37 % 1:.3f}" for i in range(40)]
    table.write_text("\n".join(["id,os_days,died,age,p53", *rows]))
    assert f"--params '{written}'" in command("init", table).output
    parameters = read_parameter_file(written, parameters_of(read_notebook(ROOT, "added-value")))
    assert (parameters["data"], parameters["time"], parameters["event"]) == (table, "os_days", "died")
    written.write_text("edited")
    assert command("init", table).exit_code == 1
    assert written.read_text() == "edited"


def test_a_draft_with_blanks_stops_the_run_and_names_those_that_are_left(tmp_path):
    table, written = tmp_path / "patients.csv", tmp_path / "patients.yml"
    mc.simulate_table(60).assign(pgr=[0.5, 7.0] * 30).to_csv(table, index=False)
    assert "Fill in time, event, clinical, molecular," in command("init", table).output
    result = command("run", "added-value", "--params", written)
    assert result.exit_code == 1
    assert f"Fill in time, event, clinical, molecular in {written}" in result.output
    edited = written.read_text().replace("\ntime: ", "\ntime: os_days")
    written.write_text(re.sub(r"(?m)^clinical:.*", r"\g<0>\n  - age", edited))
    result = command("run", "added-value", "--params", written, "-p", "event", "os_event")
    assert "Fill in molecular in" in result.output


@pytest.mark.parametrize("quick", [False, True])
def test_every_study_has_valid_parameters(quick):
    for study in load_studies(ROOT).values():
        assert study.prepare(ROOT, quick=quick)[1].keys() >= study.parameters.keys()


def test_the_version_is_the_same_everywhere():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == mc.__version__
    assert f'version = "{mc.__version__}"' in (ROOT / "pyproject.toml").read_text()


@pytest.mark.parametrize("words", [["-p", "molecular", "p53", "pERK"], ["-p", "data=a.csv", "--out", "b"]])
def test_shell_slips_are_explained(words):
    result = CliRunner().invoke(main, ["run", "added-value", *words])
    assert result.exit_code == 1
    assert "Put quotes round a pattern" in result.output
