"""Puts finished files into a folder without touching anything that markercheck did not write."""

import hashlib
import json
import os
import signal
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from ..datasets.files import sha256
from ..errors import InputError, name_some
from .results import load_results

MANIFEST = ".markercheck-files.json"


def read_folder(folder: Path) -> dict[str, bytes]:
    """Return every file under a folder by its relative name."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files into a folder of our own."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def check_destination(folder: Path, names: Iterable[str]) -> set[str]:
    """Refuse a folder in which these names are taken, or in which patients' rows would stay behind.

    Returns the files there that are still ours.
    """
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest} is not a folder that you can write to. Choose another output folder.")
    written = json.loads((folder / MANIFEST).read_bytes()) if (folder / MANIFEST).exists() else {}
    ours = {name for name in written if (folder / name).is_file() and sha256(folder / name) == written[name]}
    taken = [
        name
        for name in names
        if (os.path.lexists(folder / name) and name not in ours) or (folder / name).parent.is_file()
    ]
    if taken:
        raise InputError(
            f"{folder} holds {name_some(taken)}, which markercheck did not write or which changed since. "
            "Nothing was overwritten. Move those files, or choose another output folder."
        )
    # An edited file can be neither deleted nor left to be shared with a report that promises no patients.
    edited = [name for name in written if name not in ours and (folder / name).is_file()]
    private = [name for name in edited if not name.startswith("figures/")]
    if private and "results.json" in written and _may_list_patients(folder / "results.json"):
        raise InputError(
            f"{folder} holds {name_some(private, len(private))}, which changed since an earlier run and may "
            "list patients. Nothing was overwritten. Move those files out of the folder, or choose another "
            "output folder."
        )
    return ours


def _may_list_patients(results: Path) -> bool:
    try:
        return bool(load_results(results).parameters.get("include_patients"))
    except InputError:
        return True


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace our earlier output in `folder` by `files`, only once all of them are safely on disk."""
    ours = check_destination(folder, files)
    manifest = json.dumps({name: hashlib.sha256(data).hexdigest() for name, data in files.items()})
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as staging:
        write_folder(Path(staging), {**files, MANIFEST: manifest.encode()})
        # The swap takes an instant, and stopping half way would mix two runs.
        handlers = {stop: signal.signal(stop, signal.SIG_IGN) for stop in (signal.SIGINT, signal.SIGTERM)}
        try:
            for name in ours.difference(files):
                (folder / name).unlink()
            for name in (*files, MANIFEST):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(staging, name).replace(folder / name)
        finally:
            for stop, handler in handlers.items():
                signal.signal(stop, handler)
