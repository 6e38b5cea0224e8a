"""What a notebook uses to show its findings and to keep them."""

import os
import re
import time
from base64 import b64encode
from html import escape
from inspect import cleandoc
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol, cast

import pandas as pd
from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo
from IPython.display import display
from matplotlib.figure import Figure

from ..datasets import files
from ..errors import InputError, check_choice
from ..io.identifying import without_ids
from ..plots.style import PIXELS_PER_INCH, Plot, render
from . import tables
from .output import check_destination, publish
from .results import Results, jsonable
from .session import check_session
from .text import markdown_renderer, plain
from .versions import library_versions


class Saveable(Protocol):
    """A model or a classifier."""

    def save(self, path: Path) -> None: ...


class Report:
    """Shows a notebook's findings as it runs, and saves them when it finishes.

    Text and captions are Markdown, in which HTML shows as text; pass users' words through
    ``plain``. Files go to the folder named by MARKERCHECK_OUT, or else to ``results/NAME``.

    Parameters
    ----------
    name : str
        The notebook's name.
    namespace : dict
        The notebook's ``globals()``. The annotated variables of its parameters cell are checked and
        replaced by typed values.
    """

    def __init__(self, name: str, namespace: dict[str, object]) -> None:
        self.parameters = check_session(name, namespace)
        namespace.update(self.parameters)
        self.folder = Path(os.environ.get("MARKERCHECK_OUT") or Path("results", name)).absolute()
        check_destination(self.folder, ["results.json"])
        self.results = Results(notebook=name, parameters=jsonable(self.parameters))
        self._files: dict[str, bytes] = {}
        self._markdown = markdown_renderer()
        self._started = time.perf_counter()
        self._cell = ""
        self._stored = cast(dict[str, str], namespace.get("STORED_RESULTS", {}))
        self._sentences: dict[str, list[str]] = {"": []}
        if shell := get_ipython():
            shell.events.register("pre_run_cell", self._start_cell)

    def say(self, text: str) -> None:
        """Show computed Markdown."""
        self._sentences[self._cell].append(self._show_text("text", text))

    def verdict(self, text: str) -> None:
        """State the answer. Reports and book pages move it to their top."""
        self.results.verdict = self._show_text("verdict", text, heading="Verdict")

    def methods(self, text: str) -> None:
        """Give the paragraph for a manuscript's methods section."""
        self.results.methods = self._show_text("methods", text, heading="Methods, for a manuscript")

    def record(self, **values: object) -> None:
        """Keep numbers, words or small collections of them in results.json."""
        self.results.values.update(jsonable(values))

    def figure(self, figure: Figure, name: str, *, caption: str, alt: str) -> None:
        """Keep a figure as figures/NAME.png and .svg, and show it unless a cell has done so already.

        The caption is shown in either case. `alt` is plain text.
        """
        # Drawing is slow, so our commands say which files they will use. Jupyter needs none for a phone.
        wanted = re.compile(os.environ.get("MARKERCHECK_DRAW", "(?!narrow/).*")).fullmatch
        alt, width, picture = " ".join(alt.split()), round(figure.get_figwidth() * PIXELS_PER_INCH), ""
        about = self.results.figures[name] = {"caption": caption, "alt": alt, "width": width}
        shown = figure.shown if isinstance(figure, Plot) else b""
        if wanted(f"{name}.png"):
            self._keep("figures", name, png=(png := shown or render(figure, "png")))
            source = f"data:image/png;base64,{b64encode(png).decode()}"
            picture = f'<img src="{source}" alt="{escape(alt)}" width="{width}">'
        if wanted(f"{name}.svg"):
            self._keep("figures", name, svg=render(figure, "svg", settled=True))
        if wanted(f"narrow/{name}.svg") and isinstance(figure, Plot) and (narrow := figure.narrow()):
            self._keep("figures/narrow", name, svg=render(narrow, "svg"))
            about["narrow"] = f"figures/narrow/{name}.svg"
        below = f"<figcaption>{self._markdown.renderInline(caption)}</figcaption>"
        self._show("figure", f'<figure id="{name}">{"" if shown else picture}{below}</figure>', name=name)

    def table(
        self,
        frame: pd.DataFrame | pd.Series,
        name: str,
        *,
        caption: str,
        digits: int = 3,
        max_rows: int | None = 40,
        patients: bool = False,
        grouped: bool = False,
    ) -> None:
        """Show a table, and keep all of it in results.json and tables/NAME.csv.

        Mark a table of single patients or samples with ``patients=True``: it is then left out
        altogether unless the notebook's ``include_patients`` parameter is true. A `grouped` table shows
        its first column as subheadings.
        """
        if patients and not self.parameters.get("include_patients"):
            return
        table = self.results.tables[name] = tables.tabulate(frame, caption)
        self._keep("tables", name, csv=tables.as_csv(table))
        if max_rows is not None and len(table.rows) > max_rows:
            caption += f" The first {max_rows} of {len(table.rows):,} rows; {plain(name)}.csv has them all."
        above = f"<figcaption>{self._markdown.renderInline(caption)}</figcaption>"
        html = tables.as_html(table, digits=digits, max_rows=max_rows, grouped=grouped)
        self._show("table", f'<figure class="tabular" id="{name}">{above}{html}</figure>', name=name)

    def model(self, model: Saveable, name: str) -> None:
        """Keep a model or a classifier as NAME.yml, beside results.json."""
        with TemporaryDirectory() as folder:
            model.save(file := Path(folder, "model.yml"))
            self._keep("", name, yml=file.read_bytes())

    def results_of(self, study: str) -> Results | None:
        """Return what another study of the book found, or None if it was left out or this is no book."""
        if not self._stored:  # The book writes them into the notebook, which so carries them when downloaded.
            return None
        check_choice("study among this study's needs called", study, self._stored)
        return Results.model_validate_json(self._stored[study]) if self._stored[study] else None

    def finish(self) -> None:
        """Write the figures, the tables and results.json. Until now, nothing has been written."""
        for value in self.parameters.values():
            if isinstance(value, Path) and value.is_file():
                self.results.input_files[value.name] = files.sha256(value)
        if not self.parameters.get("include_patients"):
            self.results.parameters = without_ids(self.results.parameters)
        self.results.sentences = [sentence for said in self._sentences.values() for sentence in said]
        self.results.catalogue_files = dict(files.requested)
        self.results.versions = library_versions()
        self.results.seconds = round(time.perf_counter() - self._started, 1)
        publish(self.folder, {**self._files, "results.json": self.results.model_dump_json(indent=1).encode()})

    def _start_cell(self, cell: ExecutionInfo) -> None:
        """Let a cell that runs again replace its sentences, as it does its figures and tables."""
        self._cell = cell.cell_id or cell.raw_cell or ""
        self._sentences[self._cell] = []

    def _keep(self, folder: str, name: str, **contents: bytes) -> None:
        if not re.fullmatch(r"[\w-]+", name):
            raise InputError(f"Name figures and tables with letters, digits and hyphens, not {name!r}.")
        self._files |= {
            Path(folder, f"{name}.{suffix}").as_posix(): content for suffix, content in contents.items()
        }

    def _show_text(self, kind: str, text: str, heading: str = "") -> str:
        text = cleandoc(text)
        html = self._markdown.render(text)
        if heading:
            html = f'<div class="{kind}"><p class="label"><strong>{heading}</strong></p>{html}</div>'
        self._show(kind, html, markdown=text)
        return text

    def _show(self, kind: str, html: str, *, name: str = "", markdown: str = "") -> None:
        bundle = {"text/html": html} | ({"text/markdown": markdown} if markdown else {})
        display(bundle, raw=True, metadata={"markercheck": {"kind": kind, "name": name}})
