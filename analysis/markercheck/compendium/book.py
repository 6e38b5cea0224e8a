"""Builds the Jupyter Book in a temporary folder, so that its sources are only ever read."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Mapping
from inspect import getmembers, isfunction
from pathlib import Path
from tempfile import TemporaryDirectory

import jinja2
import yaml
from click import unstyle
from click.testing import CliRunner

import markercheck

from ..errors import BuildError, InputError, check_choice
from ..resources import cache_folder
from . import expected, text
from .execute import workers
from .notebooks import notebook_paths, read_notebook, title_of, user_parameters
from .output import check_destination, publish, read_folder, write_folder
from .pages import Quotes, copy_files, study_page
from .run import ASSETS, mathjax
from .schedule import Run, run_studies
from .studies import load_studies
from .versions import commit, library_versions

# Chrome comes first: Ubuntu 24.04 lets it make its sandbox, but not a Chromium unpacked from an archive.
BROWSERS = ("google-chrome", "chromium", "chromium-browser", "chrome", "msedge")
PREVIEW, NOT_PREVIEWED = "# Preview\n\n```{tableofcontents}\n```", "It is not part of this preview."


def build_book(
    root: Path, out: Path, *, quick: bool, require_all: bool, only: Collection[str] = (), pdf: bool = False
) -> dict[str, Run]:
    """Run the studies and write the book to `out`.

    `only` names studies and prose pages for a preview, in which warnings do not stop the build.
    """
    studies = load_studies(root)
    for name in only:
        check_choice("study or page", name, [*studies, *(path.stem for path in root.glob("book/*.md"))])
    check_destination(out, ["index.html"])
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    if pdf and not browser:
        raise InputError(f"The PDF is printed by a browser. Put one of these on PATH: {', '.join(BROWSERS)}.")
    chosen = {name: study for name, study in studies.items() if not only or name in only}
    with TemporaryDirectory(prefix="markercheck-") as scratch, workers(len(chosen)) as pool:
        runs = run_studies(root, chosen, pool, cache_folder("studies"), quick=quick, require_all=require_all)
        every = {name: Run(study=study, left_out=NOT_PREVIEWED) for name, study in studies.items()} | runs
        write_folder(source := Path(scratch, "book"), _sources(root, every, only, quick=quick))
        for run in (run for run in runs.values() if run.results):
            copy_files(run, source / "studies" / run.study.id)
        site = read_folder(pool.submit(_sphinx, source, "html", strict=not only).result())
        site["findings.json"] = expected.Findings(quick=quick, studies=runs).model_dump_json().encode()
        if pdf and browser:
            one_page = pool.submit(_sphinx, source, "singlehtml", strict=False).result()
            site["markercheck.pdf"] = _print(browser, one_page)
    publish(out, site)
    return runs


def _sources(root: Path, runs: Mapping[str, Run], only: Collection[str], *, quick: bool) -> dict[str, bytes]:
    """Give the files that Jupyter Book reads: the book's own, with its pages filled in, and the studies'."""
    files = read_folder(root / "book")
    prose = {name[:-3]: files.pop(name).decode() for name in list(files) if name.endswith(".md")}
    chosen = {name: run for name, run in runs.items() if not only or name in only}
    if only:
        wanted = {*only, *(run.study.chapter for run in chosen.values()), "bibliography"}
        prose = {"index": PREVIEW} | {name: page for name, page in prose.items() if name in wanted}
    pages = _fill_in(prose, root, runs, quick=quick)
    pages |= {f"studies/{name}": study_page(run) for name, run in chosen.items() if not run.study.chapter}
    files |= {f"{name}.md": _redirect_links(page, runs).encode() for name, page in pages.items()}
    files |= {f"static/{path.name}": path.read_bytes() for path in (mathjax(), ASSETS / "results.css")}
    files["_config.yml"] = (root / "_config.yml").read_bytes()
    if only:
        chapters = [{"file": name} for name in pages if name != "index"]
        files["_toc.yml"] = yaml.dump({"format": "jb-book", "root": "index", "chapters": chapters}).encode()
    return files


def _fill_in(prose: Mapping[str, str], root: Path, runs: Mapping[str, Run], *, quick: bool) -> dict[str, str]:
    """Pass prose pages through Jinja. Its marks need a space after them, so LaTeX's braces are safe."""
    quotes = Quotes(runs)
    notebooks = {name: read_notebook(root, name) for name in notebook_paths(root)}
    templates = jinja2.Environment(
        loader=jinja2.DictLoader(prose),
        variable_start_string="{{ ",
        block_start_string="{% ",
        comment_start_string="{## ",
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.globals |= {name: getattr(quotes, name) for name in vars(Quotes) if not name.startswith("_")}
    templates.globals |= dict(getmembers(text, isfunction))
    templates.globals |= {
        "studies": {name: run.study for name, run in runs.items()},
        "runs": runs,
        "quick": quick,
        "notebooks": {name: (title_of(found), user_parameters(found)) for name, found in notebooks.items()},
        "read_data": lambda name: yaml.safe_load((root / "data" / name).read_bytes()),
        "markercheck": markercheck,
        "expected": expected,
        "commit": commit(root),
        "versions": library_versions(),
    }
    pages = {}
    for name in prose:
        try:
            pages[name] = templates.get_template(name).render()
        except (jinja2.TemplateError, InputError, OSError) as error:
            raise BuildError(f"book/{name}.md: {error}") from None
    return pages


def _redirect_links(page: str, runs: Mapping[str, Run]) -> str:
    """Send links to a study with no page to its section, and those to a missing figure to its study."""
    for name, run in runs.items():
        if run.left_out:
            page = re.sub(rf"\]\(#{name}-[\w-]+\)", f"](/studies/{name}.md)", page)
        if run.study.chapter:
            page = re.sub(rf"\]\(/?studies/{name}\.md\)", f"](#study-{name})", page)
            page = re.sub(rf"\{{doc\}}`/?studies/{name}`", f"{{ref}}`study-{name}`", page)
    return page


def _sphinx(source: Path, builder: str, *, strict: bool) -> Path:
    """In a worker, run Jupyter Book's command, and return the folder that it wrote."""
    from jupyter_book.cli.main import build

    options = ["--builder", builder, "--quiet", *(["--warningiserror", "--keep-going"] if strict else [])]
    built = CliRunner().invoke(build, [str(source), *options])
    warnings = unstyle(built.stderr).partition("Traceback")[0].replace(str(source), "book").strip()
    if built.exception:
        raise BuildError(f"The book did not build.\n{warnings or built.exception}")
    if warnings and builder == "html":
        print(warnings, file=sys.stderr)
    return source / "_build" / builder


def _print(browser: str, site: Path) -> bytes:
    options = ["--headless", "--no-pdf-header-footer", "--generate-pdf-document-outline"]
    options += ["--disable-background-networking", "--virtual-time-budget=60000"]
    options += [f"--user-data-dir={site / 'profile'}", f"--print-to-pdf={site / 'book.pdf'}"]
    # Chromium refuses to start as root with its sandbox on.
    options += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *options, (site / "index.html").as_uri()]
    # It puts a socket in TMPDIR, and a socket's whole path may have only about 100 bytes.
    printed = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"TMPDIR": "/tmp"})
    if not (site / "book.pdf").exists():
        raise BuildError(f"{browser} did not print the book.\n{printed.stderr}")
    return (site / "book.pdf").read_bytes()
