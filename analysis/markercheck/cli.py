"""The markercheck command. Each subcommand imports its own machinery, so that --help is instant."""

import os
import re
import shlex
import signal
import textwrap
from pathlib import Path
from typing import Any

import click

from . import __version__
from .compendium.quick_start import quicken
from .errors import BuildError, InputError, check_choice
from .resources import ROOT

FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _go_offline(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        os.environ["MARKERCHECK_OFFLINE"] = "1"


def _blanks(parameter_file: Path) -> list[str]:
    """Name the roles that init left to the user, and that have no value on their line or listed under it."""
    return re.findall(r"^(\w+): *# FILL IN(?!.*\n\s*- )", parameter_file.read_text("utf-8", "replace"), re.M)


offline = click.option(
    "--offline", is_flag=True, expose_value=False, callback=_go_offline, help="Download nothing."
)
quick = click.option("--quick", is_flag=True, help="Use fewer shuffles and simulations.")
require_all = click.option("--require-all", is_flag=True, help="Fail if a study's data cannot be had.")
only = click.option("--only", multiple=True, metavar="ID...", help="Just these studies (see 'list').")
more = click.argument("more", nargs=-1, metavar="")


class Commands(click.Group):
    """Turns a failure that has a known cause into one message."""

    def invoke(self, context: click.Context) -> Any:
        # Either signal must stop and clean up, also in a script's background job, which starts deaf to one.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        try:
            return super().invoke(context)
        except (InputError, BuildError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped. Earlier output is untouched.", err=True)
            context.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
@click.option("--source", type=EXISTING_FOLDER, help="Use the book/, notebooks/ and data/ of this folder.")
@click.pass_context
def main(context: click.Context, source: Path | None) -> None:
    """Does a cancer marker add to the clinical record, and does it hold on new patients?

    \b
    Examples:
      markercheck init patients.csv                       # writes patients.yml, for you to edit
      markercheck run added-value --params patients.yml   # writes results/added-value/report.html
      markercheck book --quick                            # writes _build/html/index.html
      markercheck verify --quick                          # do the book's numbers come out again?
    """
    quicken()
    context.obj = source.absolute() if source else ROOT


@main.command()
@click.argument("notebook")
@click.option("-p", "given", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter.")
@click.option("--params", type=FILE, help="A YAML file of parameters, which -p overrides.")
@click.option("--out", type=FOLDER, help="The folder to write to.  [default: results/NOTEBOOK]")
@offline
@more
@click.pass_obj
def run(
    root: Path,
    notebook: str,
    given: list[tuple[str, str]],
    params: Path | None,
    out: Path | None,
    more: tuple[str, ...],
) -> None:
    """Run a notebook on your data and write a report.

    \b
    Examples:
      markercheck run added-value -p data patients.csv -p time os_days -p event died \\
          -p clinical age,stage -p molecular 'p*' -p n_shuffles 1000 --out my-report
      markercheck run independent-validation --params cohorts.yml
      markercheck list added-value    # its parameters
    """
    if more or any("=" in name for name, _ in given):
        raise InputError(
            "Each -p takes a name and one value, with a space between. Put quotes round a pattern or "
            "anything with a space, as in -p molecular 'p*', and write a list as age,stage "
            "or '[age, stage]'."
        )
    if params and (blank := [name for name in _blanks(params) if name not in dict(given)]):
        raise InputError(
            f"Fill in {', '.join(blank)} in {params}; the candidates are in the comment beside each. "
            "Delete the line of any that you do not need."
        )
    from .compendium.run import run_notebook
    from .compendium.text import unmarked

    out = out or Path("results", notebook)
    results = run_notebook(root, notebook, dict(given), params, out)
    for paragraph in unmarked(results.verdict):
        click.echo(textwrap.fill(paragraph, 100, break_on_hyphens=False) + "\n")
    click.echo(f"The report is {out / 'report.html'}")


@main.command()
@quick
@offline
@require_all
@click.option("--out", type=FOLDER, default="_build/html", show_default=True, help="The folder to write to.")
@click.option("--pdf", is_flag=True, help="Also print it as markercheck.pdf, with Chromium or Chrome.")
@only
@more
@click.pass_obj
def book(root: Path, out: Path, only: tuple[str, ...], more: tuple[str, ...], **options: bool) -> None:
    """Run every study and build the book. Unchanged studies are not run again.

    \b
    Examples:
      markercheck book
      markercheck book --quick --offline --out site
      markercheck book --only ovarian-pfs glossary --out preview    # studies and prose pages
    """
    from .compendium.book import build_book

    runs = build_book(root, out, only=only + more, **options)
    if left_out := [name for name, done in runs.items() if done.left_out]:
        click.echo(f"Left out for want of data: {', '.join(left_out)}.")
    click.echo(f"The book is {out / ('markercheck.pdf' if options['pdf'] else 'index.html')}")


@main.command()
@quick
@offline
@require_all
@click.option("--built", type=EXISTING_FOLDER, help="Take the numbers from this built book, running nothing.")
@click.option("--update", is_flag=True, help="For maintainers: write data/expected/ in place of checking it.")
@only
@more
@click.pass_obj
def verify(
    root: Path,
    built: Path | None,
    update: bool,
    only: tuple[str, ...],
    more: tuple[str, ...],
    **options: bool,
) -> None:
    """Check the book's numbers. Every study runs again, with no cache, against data/expected/.

    \b
    Examples:
      markercheck verify --quick
      markercheck verify --only ovarian-pfs
      markercheck verify --update --built _build/html
    """
    from .compendium import verify as checks
    from .compendium.studies import load_studies

    studies = load_studies(root)
    for name in only + more:
        check_choice("study", name, studies)
    studies = {name: studies[name] for name in only + more or studies}
    findings = checks.findings_in(built, studies) if built else checks.run_afresh(root, studies, **options)
    if update:
        checks.update(root, findings)
    else:
        checks.check(root, studies, findings, require_all=options["require_all"])


@main.command()
@click.argument("table", type=FILE)
def init(table: Path) -> None:
    """Draft a parameter file for a table. It is written beside the table, for you to edit.

    \b
    Example:
      markercheck init patients.csv
    """
    from .io.template import parameter_template

    target = table.with_name(Path(table.name.removesuffix(".gz")).stem + ".yml")
    if target.exists():
        raise InputError(f"{target} exists already. Edit it, or move it away to start again.")
    target.write_text(parameter_template(table), "utf-8")
    blank = ", ".join(_blanks(target))
    click.echo(f"Wrote {target}. {f'Fill in {blank}, check the rest' if blank else 'Check it'}, then run:")
    click.echo(f"  markercheck run added-value --params {shlex.quote(str(target))}")


@main.command(name="list")
@click.argument("notebook", required=False)
@click.pass_obj
def list_all(root: Path, notebook: str | None) -> None:
    """Show notebooks, parameters, studies and cohorts.

    \b
    Examples:
      markercheck list
      markercheck list added-value    # its parameters, with types, defaults and meanings
    """
    from .compendium.notebooks import notebook_paths, read_notebook, title_of, user_parameters
    from .compendium.studies import load_studies

    page = click.HelpFormatter(max_width=110)
    if notebook:
        found = read_notebook(root, notebook)
        with page.section(title_of(found)):
            page.write_dl(
                (p.name, f"{p.help}  [{p.takes}; default: {p.default}]")
                for p in user_parameters(found).values()
            )
    else:
        from .datasets.catalogue import catalogue

        notebooks = {name: read_notebook(root, name) for name in notebook_paths(root)}
        with page.section("Notebooks ('markercheck list NOTEBOOK' explains the parameters)"):
            page.write_dl(
                (name, f"{title_of(found)}\n\nParameters: {', '.join(user_parameters(found)) or 'none'}")
                for name, found in notebooks.items()
            )
        with page.section("Studies in the book"):
            page.write_dl((name, study.title) for name, study in load_studies(root).items())
        with page.section("Cohorts"):
            page.write_dl(catalogue()["summary"].items())
    click.echo(page.getvalue())
