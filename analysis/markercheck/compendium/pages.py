"""Writes the book's pages in MyST: one for each study, and prose pages that quote the studies."""

import json
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..errors import check_choice
from .notebooks import code_cells, is_shown, kind_of, tagged, with_parameters
from .results import Results, jsonable
from .run import output_html
from .schedule import Run
from .studies import Study
from .tables import as_html
from .text import plain


def _directive(name: str, body: str, argument: str = "", /, **options: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    settings = "".join(
        f":{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in options.items() if value
    )
    return f"{fence}{{{name}}} {argument}\n{settings}\n{body}\n{fence}"


def _folded(summary: str, body: str, kind: str) -> str:
    return f'<details class="{kind}"><summary>{summary}</summary>\n\n{body}\n\n</details>'


def _figure(study: str, results: Results, name: str, label: str = "") -> str:
    check_choice(f"figure in {study} called", name, results.figures)
    about = results.figures[name]
    path, caption = f"/studies/{study}/figures/{name}.png", " ".join(about["caption"].split())
    if "narrow" in about:
        options = {"alt": about["alt"], "class": "narrow"}
        caption += "\n\n" + _directive("image", "", f"/studies/{study}/{about['narrow']}", **options)
    return _directive("figure", caption, path, name=label, alt=about["alt"], width=f"{about['width']}px")


class Quotes:
    """What a prose page can take from the studies. Each method has an answer for one that was left out."""

    def __init__(self, studies: Mapping[str, Study], runs: Mapping[str, Run]) -> None:
        self.studies, self.runs = studies, runs

    def results(self, study: str) -> Results | None:
        """Return a study's results."""
        check_choice("study", study, self.studies)
        return self.runs[study].results if study in self.runs else None

    def verdict(self, study: str) -> str:
        """Quote a study's verdict."""
        results = self.results(study)
        return results.verdict if results else self._absent(study)

    def figure(self, study: str, name: str) -> str:
        """Show one of a study's figures with its caption."""
        results = self.results(study)
        return _figure(study, results, name) if results else self._absent(study)

    def table(self, study: str, name: str, digits: int = 3) -> str:
        """Show one of a study's tables under its caption."""
        if not (results := self.results(study)):
            return self._absent(study)
        check_choice(f"table in {study} called", name, results.tables)
        table = results.tables[name]
        return f"{table.caption}\n\n{_directive('raw', as_html(table, digits=digits), 'html')}"

    def link(self, study: str, name: str, words: str) -> str:
        """Link to a figure or table, and stop the build if the study does not make it."""
        if not (results := self.results(study)):
            return f"[{words}](/studies/{study}.md) (left out)"
        check_choice(f"figure or table in {study} called", name, [*results.figures, *results.tables])
        return f"[{words}](#{study}-{name})"

    def _absent(self, study: str) -> str:
        return f"*[{self.studies[study].title}](/studies/{study}.md) was left out of this build.*"


def study_page(run: Run, folder: Path, *, quick: bool) -> str:
    """Return a study's page, and put the files that it shows and offers in `folder`."""
    study = run.study
    parts = [f"# {study.title}", study.introduction]
    if not (run.folder and run.results):
        reason = plain(run.left_out)
        return "\n\n".join(
            [*parts, _directive("admonition", reason, "This study was left out of this build")]
        )

    shutil.copytree(run.folder, folder, ignore=shutil.ignore_patterns("*.ipynb"))
    nbformat.write(with_parameters(run.notebook, jsonable(run.parameters)), folder / f"{study.id}.ipynb")
    if run.results.verdict:
        parts.append(_directive("container", f"**Verdict**\n\n{run.results.verdict}", "verdict"))
    if quick and study.quick:
        settings = ", ".join(f"`{name}` = {plain(value)}" for name, value in study.quick.items())
        parts.append(
            f"*This is a quick build ({settings}), so its numbers are rougher than the full book's.*"
        )

    return "\n\n".join([*parts, *_cells(run, run.folder, run.results), *_run_it_yourself(run)])


def _cells(run: Run, folder: Path, results: Results) -> list[str]:
    """Show a step's code and hide a report cell's. Other code is folded, as much as possible in one place."""
    # The prose is today's, while the outputs may come from the cache.
    executed = code_cells(nbformat.read(folder / "notebook.ipynb", 4))
    parts: list[str] = []
    unshown: list[str] = []
    for cell in with_parameters(run.notebook, jsonable(run.parameters)).cells:
        if cell.cell_type != "code":
            if is_shown(cell, results.values) and not (run.study.brief and tagged(cell, "explain")):
                parts.append(cell.source if parts else cell.source.partition("\n")[2])
            continue
        outputs = [_output(output, run.study, results) for output in executed.pop(0).outputs]
        if not is_shown(cell, results.values):
            continue
        if tagged(cell, "step"):
            parts.append(_directive("code-block", cell.source, "python", **{"class": "step"}))
        elif not tagged(cell, "report"):
            unshown.append(cell.source)
            if any(outputs) or (executed and tagged(executed[0], "step", "report")):
                parts.append(
                    _folded("Code", _directive("code-block", "\n\n".join(unshown), "python"), "code")
                )
                unshown = []
        parts += outputs
    return parts


def _run_it_yourself(run: Run) -> list[str]:
    name = run.study.id
    downloads = (
        f"Download {{download}}`the notebook <{name}/{name}.ipynb>`, set up for this page, or "
        f"{{download}}`its results <{name}/results.json>`."
    )
    if run.study.needs:
        how, words = "This page reads other studies' results, so it is made with the book:", ["book"]
    else:
        how, words = "This command makes the analysis into a report:", ["run", run.study.notebook]
        for parameter, value in jsonable(run.parameters).items():
            items = [f"{key}={item}" for key, item in value.items()] if isinstance(value, dict) else value
            words += ["-p", parameter, ",".join(map(str, items)) if isinstance(items, list) else str(value)]
    command = _directive("code-block", shlex.join(["markercheck", *words]), "text")
    return ["## Run it yourself", how, command, _directive("container", downloads, "noprint")]


def _output(output: NotebookNode, study: Study, results: Results) -> str:
    kind = kind_of(output)
    if kind == "verdict":
        return ""
    if kind == "methods":
        return _folded("Methods, for a manuscript", results.methods, "methods")
    if "text/markdown" in output.get("data", ()):
        return output.data["text/markdown"]
    name = output.metadata.markercheck.name if kind else ""
    if kind == "figure":
        return _figure(study.id, results, name, label=f"{study.id}-{name}")
    html = _directive("raw", output_html(output).replace(f' id="{name}"', "", 1), "html")
    if kind == "table":
        offer = f"{{download}}`CSV <{study.id}/tables/{name}.csv>`"
        return _directive("container", f"{html}\n\n{offer}", "offered", name=f"{study.id}-{name}")
    return html
