"""One notebook on a user's own data, ending in a report that can be sent to a co-author."""

import re
from base64 import b64encode
from collections.abc import Collection, Mapping
from html import escape
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jinja2
import nbformat
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.myst_role import myst_role_plugin
from nbformat import NotebookNode

from .execute import execute, workers
from .notebooks import is_shown, kind_of, parameters_of, read_notebook, tagged, title_of, with_parameters
from .output import check_destination, publish, read_folder
from .parameters import check, read_parameter_file
from .results import Results, jsonable
from .text import citation, markdown_renderer

ASSETS = Path(__file__).parent / "assets"


def run_notebook(
    root: Path, name: str, given: Mapping[str, Any], parameter_file: Path | None, out: Path
) -> Results:
    """Check the parameters, run the notebook, and write its report and other files to `out`."""
    notebook = read_notebook(root, name)
    known = parameters_of(notebook)
    parameters = (read_parameter_file(parameter_file, known) if parameter_file else {}) | check(given, known)
    check_destination(out, ["report.html", "notebook.ipynb", "results.json"])
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "book-only")]
    with TemporaryDirectory(prefix="markercheck-") as draft, workers(1) as pool:
        ready, env = with_parameters(notebook, parameters), {"MARKERCHECK_DRAW": ".*"}
        pool.submit(execute, ready, Path(draft), name, env, progress=True).result()
        files = read_folder(Path(draft))

    # What is shared names the user's files, but not the folders that they are in.
    for path in (value for value in parameters.values() if isinstance(value, Path)):
        for file in (file for file in files if not file.endswith(".png")):
            files[file] = files[file].replace(str(path).encode(), path.name.encode())
    results = Results.model_validate_json(files["results.json"])
    # As the results hold them, which is without patients' ids.
    shared = {name: results.parameters.get(name, value) for name, value in jsonable(parameters).items()}
    executed = with_parameters(nbformat.reads(files["notebook.ipynb"].decode(), 4), shared)
    hidden = {name for name in known if known[name].book_only} - parameters.keys()
    files["notebook.ipynb"] = nbformat.writes(executed).encode()
    files["report.html"] = report_page(executed, results, files, hidden).encode()
    publish(out, files)
    return results


def mathjax() -> Path:
    """Find the one script that typesets mathematics with no network."""
    package = find_spec("sphinx-mathjax-offline")
    assert package and package.origin
    return Path(package.origin).parent / "static" / "mathjax" / "tex-svg-full.js"


def output_html(output: NotebookNode) -> str:
    """Return a cell's output as HTML."""
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "text/html" in data:
        return data["text/html"]
    if "text/markdown" in data:
        return markdown_renderer().render(data["text/markdown"])
    if "image/png" in data:
        return f'<img src="data:image/png;base64,{data["image/png"]}" alt="Output of the notebook">'
    return f"<pre>{escape(data.get('text/plain', ''))}</pre>"


def _role(renderer: object, tokens: list[Token], index: int, *rest: object) -> str:
    name, content = tokens[index].meta["name"], tokens[index].content
    return escape(citation(name, content) if name.startswith("cite") else content.partition(" <")[0])


def report_page(
    executed: NotebookNode, results: Results, files: Mapping[str, bytes], hidden: Collection[str]
) -> str:
    """Make one HTML file that holds everything it shows: the verdict first, no code, no `hidden` setting."""
    renderer = markdown_renderer(allow_html=True).use(myst_role_plugin)
    renderer.use(anchors_plugin, min_level=2, slug_func=lambda title: "section-" + re.sub(r"\W", "-", title))
    renderer.add_render_rule("myst_role", _role)

    def prose(source: str) -> str:
        # The book's other pages do not travel with a report.
        return re.sub(r'<a href="(?!\w+://)[^"]*"', "<a", renderer.render(source))

    def shown(output: NotebookNode) -> str:
        about = results.figures[output.metadata.markercheck.name] if kind_of(output) == "figure" else {}
        if "narrow" not in about:
            return output_html(output)
        # Not a <picture>, whose source does not change back when a phone prints the page.
        source = f"data:image/svg+xml;base64,{b64encode(files[about['narrow']]).decode()}"
        narrow = f'<img class="narrow" src="{source}" alt="{escape(about["alt"])}">'
        return output_html(output).replace("<figcaption>", f"{narrow}<figcaption>", 1)

    body = prose(executed.cells[0].source.partition("\n")[2])
    for cell in executed.cells[1:]:
        if cell.cell_type == "markdown" and is_shown(cell, results.values):
            body += prose(cell.source)
        body += "\n".join(shown(output) for output in cell.get("outputs", ()) if kind_of(output) != "verdict")
    verdict = markdown_renderer().render(results.verdict)
    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True)
    return pages.get_template("report.html").render(
        title=title_of(executed),
        verdict=verdict,
        body=body,
        sections=dict(re.findall('<h2 id="(.*?)">(.*?)</h2>', body)),
        results=results,
        hidden=hidden,
        mathjax=mathjax().read_text("utf-8") if 'class="math' in verdict + body else "",
    )
