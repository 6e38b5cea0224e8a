import os
import shutil

import nbformat
import papermill
import pytest
from bs4 import BeautifulSoup

from markercheck import InputError
from markercheck.compendium.execute import workers
from markercheck.compendium.output import read_folder
from markercheck.compendium.pages import Quotes
from markercheck.compendium.results import load_results
from markercheck.compendium.schedule import run_studies
from markercheck.compendium.studies import load_studies
from markercheck.resources import ROOT, cache_folder

DOSES = {"notebook": "toy", "parameters": {"data": "../data/doses.csv"}}
INDEX = """# Front page

{{ verdict("doses") }} The mean is {{ number(results("doses")["mean"]) }}, and $x^{{2}}$ is left alone.

{{ figure("doses", "doses") }}

{{ verdict("absent") }} See [its figure](#absent-doses) and [ours](#doses-summary).

See [another run](studies/again.md), {doc}`studies/gone`, [a lost figure](#gone-doses)
and [a kept one](#again-doses).

`dose` is code. An overdose is no term. Dose
ratios and a dose are terms, and so is this second dose. We cross-check them.
"""
COMPARED = """# Compared

{{ section("again") }}

{{ outputs("again", "doses") }}

{{ section("gone") }}

{{ outputs("gone", "doses") }}
"""
GLOSSARY = """(data-toy)=
# Toy words

```{glossary}
Dose
  An amount.

Dose ratio
  One dose over another.
```
"""
MAP = """
A paper:
  - {item: Figure 1, shows: Doses., study: doses, outputs: {doses: The doses}}
  - {item: Figure 2, shows: More., study: absent, outputs: {doses: More doses}}
  - {item: Figure 3, shows: Micrographs., note: Not reproduced.}
"""


@pytest.fixture(scope="module")
def built(make_toy, tmp_path_factory):
    toy, out = make_toy(), tmp_path_factory.mktemp("site")
    toy.notebook("needy", "from markercheck.datasets.files import fetch\nfetch('fish.gal')")
    toy.notebook(
        "closing",
        "found = {name: report.results_of(name) for name in ('doses', 'absent')}\n"
        "report.record(double=2 * found['doses']['mean'], absent=found['absent'])",
    )
    toy.studies(
        {
            "closing": {"notebook": "closing", "title": "Closing", "needs": ["doses", "absent"]},
            "again": DOSES
            | {"title": "Again", "introduction": "A caveat.", "chapter": "compared"}
            | {"figures": ["doses"]},
            "gone": {"notebook": "needy", "title": "Gone", "chapter": "compared"},
            "doses": DOSES
            | {"title": "Doses", "introduction": "Three patients.", "quick": {"seed": 2}}
            | {"data": ["toy"]},
            "absent": {"notebook": "needy", "title": "Absent"},
        }
    )
    bare = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# No parameters")])
    nbformat.write(bare, toy.root / "notebooks" / "bare.ipynb")
    book = toy.root / "book"
    (book / "index.md").write_text(INDEX)
    (toy.root / "data" / "figure-map.yml").write_text(MAP)
    (book / "compared.md").write_text(COMPARED)
    (book / "glossary.md").write_text(GLOSSARY)
    for page in ("provenance", "parameters", "bibliography"):
        shutil.copy(ROOT / "book" / f"{page}.md", book)
    # The map's opening links to studies that only the real book has.
    real_map = (ROOT / "book" / "figure-map.md").read_text("utf-8")
    (book / "figure-map.md").write_text("# Map\n\n" + real_map[real_map.index("{% for paper") :])
    for page in ("running", "reviewing"):
        (book / f"{page}.md").write_text(f"# {page}")
    pages = ["studies/doses", "studies/absent", "studies/closing", "running", "reviewing", "parameters"]
    pages += ["compared", "glossary", "figure-map", "bibliography", "provenance"]
    chapters = "".join(f"- file: {page}\n" for page in pages)
    (book / "_toc.yml").write_text(f"format: jb-book\nroot: index\nchapters:\n{chapters}")
    (out / "CNAME").write_text("mine")
    sources = read_folder(toy.root)
    result = toy.command("book", "--quick", "--out", out)
    assert result.exit_code == 0, result.output
    return toy, out, result, sources


def article(out, name):
    return BeautifulSoup((out / f"{name}.html").read_bytes(), "html.parser").article


def test_the_sources_and_foreign_files_are_untouched(built):
    toy, out, _, sources = built
    assert read_folder(toy.root) == sources
    assert (out / "CNAME").read_text() == "mine"


def test_a_study_page_opens_with_its_verdict_and_folds_its_code(built):
    page = article(built[1], "studies/doses")
    words = page.get_text()
    assert words.index("Three patients.") < words.index("The answer is 3.0.") < words.index("Why it matters.")
    assert "Our own cohort." in words and "quick build" in words
    assert "read_csv" in "".join(code.get_text() for code in page.select("details.code:not([open])"))
    assert page.select_one("#doses-doses img")["alt"] == "dose"
    assert page.select_one("#doses-summary table")


def test_a_step_shows_its_code_and_a_report_cell_its_output(built):
    page = article(built[1], "studies/doses")
    [step] = page.select("div.step")
    assert "sketch = new_figure" in step.get_text() and not step.find_parent("details")
    assert "report.figure(sketch" not in page.get_text() and "PATIENT-1" not in page.get_text()
    assert [image["alt"] for image in page.select("img")] == ["The seed.", "dose"]


def test_a_chapter_holds_its_runs_with_their_caveats_downloads_and_chosen_outputs(built):
    out = built[1]
    page = article(out, "compared")
    assert not (out / "studies/again.html").exists()
    assert [image["alt"] for image in page.select("img:not(.narrow)")] == ["dose"]
    for words in ("A caveat.", "markercheck run toy -p data doses.csv", "fish.gal"):
        assert words in page.get_text()
    offered = [out / link["href"] for link in page.select("a.download")]
    assert [path.name for path in offered if path.is_file()] == ["again.ipynb", "results.json"]


def test_a_figure_that_no_page_shows_is_recorded_but_not_drawn(built):
    toy = built[0]
    again, store = {"again": load_studies(toy.root)["again"]}, cache_folder("studies")
    with workers(1) as pool:
        [run] = run_studies(toy.root, again, pool, store, quick=True, require_all=True).values()
    assert list(run.results.figures) == ["sketch", "doses"]
    assert list(read_folder(run.folder / "figures")) == ["doses.png"]
    with pytest.raises(InputError, match=r"sketch.* to its figures in book/studies.yml"):
        Quotes({"again": run}).outputs("again", "sketch")


def test_links_to_a_run_in_a_chapter_lead_there_even_if_it_was_left_out(built):
    links = {link.get_text(): link["href"] for link in article(built[1], "index").select("p a")}
    assert links["another run"] == "compared.html#study-again"
    assert links["a kept one"] == "compared.html#again-doses"
    assert links["Gone"] == links["a lost figure"] == "compared.html#study-gone"


def test_a_study_links_to_its_data(built):
    link = article(built[1], "studies/doses").find("a", string="Toy words")
    assert link["href"] == "../glossary.html#data-toy"


def test_only_the_first_use_of_a_term_in_prose_links_to_the_glossary(built):
    links = article(built[1], "index").select("a[href^='glossary.html']")
    assert [(link.get_text(), link["href"].partition("#")[2]) for link in links] == [
        ("Dose\nratios", "term-Dose-ratio"),
        ("dose", "term-Dose"),
    ]
    assert links[1].previous_sibling == " and a "


def test_the_search_index_keeps_hyphenated_words_whole_and_in_parts(built):
    index = (built[1] / "searchindex.js").read_text()
    assert '"cross-check"' in index and '"cross"' in index


def test_a_closing_studys_notebook_gives_the_pages_result_outside_the_book(built, tmp_path):
    download = next(built[1].glob("_downloads/*/closing.ipynb"))
    papermill.execute_notebook(download, None, cwd=tmp_path, progress_bar=False)
    assert load_results(tmp_path / "results/closing").values == {"double": 6.0, "absent": None}


def test_the_downloadable_notebook_carries_the_studys_parameters(built):
    notebook = nbformat.read(next(built[1].glob("_downloads/*/doses.ipynb")), 4)
    [cell] = [cell for cell in notebook.cells if "parameters" in str(cell.metadata)]
    assert "seed: int = 2  # Seeds the noise." in cell.source
    assert [cell.metadata.tags for cell in notebook.cells if "jupyter" in cell.metadata] == [["report"]]


def test_a_study_without_data_is_named_on_its_page_and_the_console(built):
    _, out, result, _ = built
    for told in (article(out, "studies/absent").get_text(), result.output):
        assert "left out" in told and "fish.gal" in told and "MARKERCHECK_DATA" in told


def test_prose_quotes_studies_and_survives_one_left_out(built):
    page = article(built[1], "index")
    words = page.get_text()
    assert "The answer is 3.0. The mean is 3.000" in words and "x^{{2}}" in words
    assert "Absent was left out of this build." in words
    assert page.select_one("figure img")
    links = {link.get_text(): link["href"] for link in page.select("p a")}
    assert links["its figure"] == "studies/absent.html"
    assert links["ours"] == "studies/doses.html#doses-summary"


def test_a_closing_study_reads_the_others(built):
    closing = (built[1] / "findings.json").read_text()
    assert '"double":6.0,"absent":null' in closing


def test_generated_pages_list_parameters_seeds_checksums_and_the_map(built):
    listed = article(built[1], "parameters").get_text()
    assert "The column to average." in listed and "Its number." not in listed
    page = article(built[1], "provenance")
    rows = [[cell.get_text() for cell in row.select("td")] for row in page.select("tr")]
    assert ["Doses", "toy", "2"] in [row[:3] for row in rows]
    assert "SHA-256" in page.get_text()
    page = article(built[1], "figure-map")
    assert page.find("a", string="The doses")["href"] == "studies/doses.html#doses-doses"
    assert "More doses (left out)" in page.get_text()


def test_require_all_makes_missing_data_an_error(built, tmp_path):
    result = built[0].command(
        "book", "--quick", "--require-all", "--only", "absent", "--out", tmp_path / "new"
    )
    assert result.exit_code == 1 and "fish.gal" in result.output
    assert not (tmp_path / "new").exists()


def test_a_broken_page_stops_the_build_and_leaves_the_earlier_book(built, tmp_path):
    toy, out, *_ = built
    before, broken = read_folder(out), toy.root / "book" / "broken.md"
    toy.studies({"doses": DOSES | {"title": "Doses", "quick": {"seed": 2}}})
    broken.write_text('# Broken\n\n{{ link("doses", "dose", "A figure") }}')
    result = toy.command("book", "--quick", "--only", "doses", "broken", "--out", out)
    assert result.exit_code == 1
    assert "doses: unchanged" in result.output and "Did you mean 'doses'?" in result.output
    assert read_folder(out) == before


def test_expected_values_can_be_taken_from_a_built_book(built):
    toy, out, *_ = built
    assert toy.command("verify", "--built", out, "--only", "doses").exit_code == 1
    assert toy.command("verify", "--built", out, "--only", "doses", "--update").exit_code == 0
    assert os.listdir(toy.root / "data/expected/quick") == ["doses.json"]  # noqa: PTH208
    toy.studies({"doses": DOSES | {"title": "Doses"}, "absent": {"notebook": "needy", "title": "Absent"}})
    assert toy.command("verify", "--built", out).exit_code == 0
    assert "1 of 2 studies were left out" in toy.command("verify", "--built", out, "--require-all").output
