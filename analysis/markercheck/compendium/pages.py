"""Writes the book's pages in MyST: a study's own, and prose pages that quote or compare studies."""

import json
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..errors import InputError, check_choice
from .notebooks import code_cells, is_shown, kind_of, tagged, with_parameters
from .results import Results, jsonable
from .run import output_html
from .schedule import Run
from .studies import Study
from .text import plain


def _directive(name: str, body: str, argument: str = "", /, **options: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    settings = "".join(
        f":{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in options.items() if value
    )
    return f"{fence}{{{name}}} {argument}\n{settings}\n{body}\n{fence}"


def _folded(summary: str, body: str, kind: str) -> str:
    return f'<details class="{kind}"><summary>{summary}</summary>\n\n{body}\n\n</details>'


def _figure(study: Study, results: Results, name: str, label: str = "") -> str:
    check_choice(f"figure in {study.id} called", name, results.figures)
    if study.figures is not None and name not in study.figures:
        raise InputError(f"{study.id} did not draw {name}. Add that to its figures in book/studies.yml.")
    about = results.figures[name]
    path, caption = f"/studies/{study.id}/figures/{name}.png", " ".join(about["caption"].split())
    if "narrow" in about:
        options = {"alt": about["alt"], "class": "narrow"}
        caption += "\n\n" + _directive("image", "", f"/studies/{study.id}/{about['narrow']}", **options)
    return _directive("figure", caption, path, name=label, alt=about["alt"], width=f"{about['width']}px")


class Quotes:
    """What a prose page can take from the studies. Each method has an answer for one that was left out."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        self.runs = runs

    def results(self, study: str) -> Results | None:
        """Return a study's results."""
        check_choice("study", study, self.runs)
        return self.runs[study].results

    def verdict(self, study: str) -> str:
        """Quote a study's verdict."""
        results = self.results(study)
        return results.verdict if results else self._absent(study)

    def figure(self, study: str, name: str) -> str:
        """Show one of a study's figures with its caption."""
        results = self.results(study)
        return _figure(self.runs[study].study, results, name) if results else self._absent(study)

    def link(self, study: str, name: str, words: str) -> str:
        """Link to a figure or table, and stop the build if the study does not make it."""
        if not (results := self.results(study)):
            return f"[{words}](/studies/{study}.md) (left out)"
        check_choice(f"figure or table in {study} called", name, [*results.figures, *results.tables])
        return f"[{words}](#{study}-{name})"

    def section(self, study: str) -> str:
        """Open a study's section of its chapter: its caveat, its data, and how to run it."""
        results, run = self.results(study), self.runs[study]
        parts = [f"(study-{study})=", f"## {_opening(run)}"]
        if results:
            parts += [_downloads(run), _folded("The command for its whole report", _command(run), "methods")]
        return "\n\n".join(parts)

    def outputs(self, study: str, *names: str) -> str:
        """Show, in a study's section, those of these figures and tables that it made. Links lead here."""
        if not (results := self.results(study)):
            return ""
        run = self.runs[study]
        every = (output for cell in _executed(run) for output in cell.outputs)
        made = {output.metadata.markercheck.name: output for output in every if kind_of(output)}
        return "\n\n".join(_output(made[name], run.study, results) for name in names if name in made)

    def steps(self, study: str) -> str:
        """Show, in a study's section, its whole notebook."""
        results = self.results(study)
        return "\n\n".join(_cells(self.runs[study], results)) if results else ""

    def _absent(self, study: str) -> str:
        return f"*[{self.runs[study].study.title}](/studies/{study}.md) was left out of this build.*"


def study_page(run: Run) -> str:
    """Return the page of a study that has one to itself."""
    parts = [f"# {_opening(run)}"]
    if not run.results:
        return parts[0]
    if run.results.verdict:
        parts.append(_directive("container", f"**Verdict**\n\n{run.results.verdict}", "verdict"))
    how = (
        "This page reads other studies' results. Its notebook carries them, and this command makes them anew:"
        if run.study.needs
        else "This command makes the analysis into a report:"
    )
    parts += [*_cells(run, run.results), "## Run it yourself", how, _command(run), _downloads(run)]
    return "\n\n".join(parts)


def copy_files(run: Run, folder: Path) -> None:
    """Put the files that the book shows and offers of a study in `folder`."""
    shutil.copytree(run.folder, folder, ignore=shutil.ignore_patterns("*.ipynb"))
    nbformat.write(with_parameters(run.notebook, jsonable(run.parameters)), folder / f"{run.study.id}.ipynb")


def _opening(run: Run) -> str:
    """Give a study's title, its introduction, its data, and what this build left undone."""
    entries = "; ".join(f"{{ref}}`data-{entry}`" for entry in run.study.data)
    parts = [run.study.title, run.study.introduction, f"**Data:** {entries}." if entries else ""]
    if run.left_out:
        parts.append(_directive("admonition", plain(run.left_out), "This study was left out of this build"))
    elif run.quick and run.study.quick:
        settings = ", ".join(f"`{name}` = {plain(value)}" for name, value in run.study.quick.items())
        parts.append(
            f"*This is a quick build ({settings}), so its numbers are rougher than the full book's.*"
        )
    return "\n\n".join(parts)


def _executed(run: Run) -> list[NotebookNode]:
    return code_cells(nbformat.read(run.folder / "notebook.ipynb", 4))


def _cells(run: Run, results: Results) -> list[str]:
    """Show a step's code and hide a report cell's. Other code is folded, as much as possible in one place."""
    # The prose is today's, while the outputs may come from the cache.
    executed = _executed(run)
    parts: list[str] = []
    unshown: list[str] = []
    for cell in with_parameters(run.notebook, jsonable(run.parameters)).cells:
        if cell.cell_type != "code":
            if is_shown(cell, results.values):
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
                code = _directive("code-block", "\n\n".join(unshown), "python")
                parts.append(_folded("Code", code, "code"))
                unshown = []
        parts += outputs
    return parts


def _downloads(run: Run) -> str:
    folder = f"/studies/{run.study.id}"
    offer = (
        f"Download {{download}}`the notebook <{folder}/{run.study.id}.ipynb>`, set up for this run, or "
        f"{{download}}`its results <{folder}/results.json>`."
    )
    if models := sorted(path.name for path in run.folder.glob("*.yml")):
        offer += f" Its models: {', '.join(f'{{download}}`{name} <{folder}/{name}>`' for name in models)}."
    return _directive("container", offer, "noprint")


def _command(run: Run) -> str:
    if run.study.needs:
        return _directive("code-block", "markercheck book", "text")
    words = ["run", run.study.notebook]
    for parameter, value in jsonable(run.parameters).items():
        items = [f"{key}={item}" for key, item in value.items()] if isinstance(value, dict) else value
        words += ["-p", parameter, ",".join(map(str, items)) if isinstance(items, list) else str(value)]
    return _directive("code-block", shlex.join(["markercheck", *words]), "text")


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
        return _figure(study, results, name, label=f"{study.id}-{name}")
    html = _directive("raw", output_html(output).replace(f' id="{name}"', "", 1), "html")
    if kind == "table":
        offer = f"{{download}}`CSV </studies/{study.id}/tables/{name}.csv>`"
        return _directive("container", f"{html}\n\n{offer}", "offered", name=f"{study.id}-{name}")
    return html
