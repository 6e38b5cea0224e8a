"""Cells run one by one in IPython, as a reader would run them."""

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from markercheck import InputError
from markercheck.compendium.session import check_session

PARAMETERS = """
from pathlib import Path
seed: int = str(1 + 2)
sizes: list[int] | None = [10 * i for i in range(1, 3)]
data: Path | None = None
"""
TYPED = {"seed": 3, "sizes": [10, 20], "data": None}
ADDED = [
    "scratch = 2",
    "import os\nseeds = [len(os.sep)]",
    "size: int = 2.5\nout: Path = Path('not-yet')\nids: list[str] = ['P1']\nmore: str = 'x'",
    "import pandas as pd\ntable: pd.DataFrame = pd.DataFrame()",
    "oops(",
]


@pytest.fixture
def session(tmp_path):
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))

    def run(*cells, notebook="mine"):
        for cell in cells:
            shell.run_cell(cell, store_history=True)
        return check_session(notebook, shell.user_ns)

    yield run
    shell.cleanup()
    InteractiveShell.clear_instance()


@pytest.mark.parametrize("added", ADDED)
def test_an_added_cell_sets_no_parameter(session, added):
    assert session(f"from __future__ import annotations\n{PARAMETERS}", added) == TYPED


def test_cells_may_run_again_and_in_any_order(session):
    assert session("import os", PARAMETERS, "sizes = '[5, 6]'") == TYPED | {"sizes": [5, 6]}
    assert session("seeds = [1]", PARAMETERS.replace("1 + 2", "7"), "import os") == TYPED | {"seed": 7}


def test_a_copy_of_our_notebook_may_have_annotations_on_either_side_of_its_parameters(session):
    cells = ["first: int = 1", "seed = 0", "n_patients: int = '9'\nseed: int = 4", "last: int = 1"]
    assert session(*cells, notebook="validation-method") == {"n_patients": 9, "seed": 4}


def test_a_misspelt_parameter_is_refused_until_it_is_mended(session):
    with pytest.raises(InputError, match=r"no parameter 'sed'\. Did you mean 'seed'"):
        session(PARAMETERS, "sed = 2\ndata = None")
    assert session("seed = 2") == TYPED | {"seed": 2}


def test_a_notebook_needs_no_parameters(session):
    assert session("seed = 1") == {}
