"""Measure every figure on the book's page on speed, but for the book's own build times."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import record
from harness import measure

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS", "MARKERCHECK_JOBS")


def printed(rows: Iterable[dict]) -> list[dict]:
    """Show each row as soon as it is measured."""
    kept = []
    for row in map(record.rounded, rows):
        click.echo(row)
        kept.append(row)
    return kept


@click.command(help=__doc__)
@click.option("--save", is_flag=True, help="Keep the figures for the page. Use an idle computer.")
def main(save: bool) -> None:
    with TemporaryDirectory() as scratch:
        os.environ |= {"MARKERCHECK_CACHE": scratch, "NUMBA_CACHE_DIR": scratch}  # Empty, as a new user's.
        every_core = {name: value for name, value in os.environ.items() if name not in THREADS}
        os.environ |= dict.fromkeys(THREADS, "1")
        import cases  # Only now, since libraries start their threads as they load.
        import waiting

        figures = {
            "waiting": printed(waiting.waits(Path(scratch), every_core)),
            "side_by_side": printed(map(measure, cases.side_by_side())),
            "worst_size": min(printed(map(measure, cases.sizes())), key=lambda row: row["ratio"]),
        }
    if save:
        record.save(figures)


if __name__ == "__main__":
    main()
