"""Reads a notebook's parameters from its own cell, and checks the values that users give them."""

import ast
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import yaml
from pydantic import ConfigDict, TypeAdapter, ValidationError

from ..errors import InputError, check_choice, unknown_name

FILE_FORMAT = "1"
BOOK_ONLY = b"# Only the book sets these."
_WANTED = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    Path: "a file",
    list: "a list",
    dict: "name=value pairs",
}


@dataclass(frozen=True)
class Parameter:
    """One line of a parameters cell: ``name: annotation = default  # help``."""

    name: str
    annotation: str
    default: Any
    help: str
    book_only: bool = False

    @property
    def kind(self) -> Any:
        """The declared type of a value that is set."""
        return eval(self.annotation.removesuffix(" | None"), {"Literal": Literal, "Path": Path})

    @property
    def takes(self) -> str:
        """The type in words."""
        words = _WANTED.get(get_origin(self.kind) or self.kind) or " or ".join(map(str, get_args(self.kind)))
        return words + " or none" * (self.annotation.endswith(" | None") and self.default is not None)

    def convert(self, value: Any, folder: Path) -> Any:
        """Give a value its declared type, whether it arrives typed or as text."""
        kind = self.kind
        # A class or a column may well be called "none".
        nothing = (None, "", "None", "null", *(() if kind is str else ("none",)))
        if self.annotation.endswith(" | None") and value in nothing and value not in get_args(kind):
            return None
        return self._convert(value, kind, folder)

    def _convert(self, value: Any, kind: Any, folder: Path) -> Any:
        container, members = get_origin(kind), get_args(kind)
        if container is list:
            return [self._convert(item, members[0], folder) for item in _split(value)]
        if container is dict:
            if not isinstance(value, Mapping):
                pairs = [str(item).partition("=") for item in _split(value)]
                if not all(equals for _, equals, _ in pairs):
                    raise InputError(f"{self.name} must be pairs such as stage=I,grade=1, not {value!r}.")
                value = {key.strip(): item.strip() for key, _, item in pairs}
            # A list of values, such as a spline's knots, is written with spaces between on the command line.
            items = {
                key: " ".join(map(str, v)) if isinstance(v, list | tuple) else v for key, v in value.items()
            }
            return {str(key): self._convert(item, members[1], folder) for key, item in items.items()}
        if value is None:
            raise InputError(f"{self.name} needs a value. {self.help}")
        if container is Literal:
            choices = {str(choice): choice for choice in members}
            check_choice(f"{self.name} called", str(value), choices)
            return choices[str(value)]
        if kind is Path:
            path = (folder / Path(str(value)).expanduser()).absolute()
            if not path.exists():
                raise InputError(f"{self.name}: there is no file {str(value)!r} (looked for {path}).")
            return path
        if kind is str and isinstance(value, int | float):
            return str(value)
        try:
            return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False)).validate_python(value)
        except ValidationError:
            raise InputError(f"{self.name} must be {_WANTED.get(kind, kind)}, not {value!r}.") from None


def _split(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return list(value) if isinstance(value, Iterable) else [] if value is None else [value]


def _declarations(source: str) -> list[tuple[str, ast.AnnAssign, ast.expr]]:
    nodes = [node for node in ast.parse(source).body if isinstance(node, ast.AnnAssign)]
    return [(ast.unparse(node.target), node, node.value) for node in nodes if node.value]


def declared(source: str) -> dict[str, Parameter]:
    """List the parameters that a cell declares; the help is the comment after or just above each."""
    lines, found = source.encode().splitlines(), {}
    for name, node, value in _declarations(source):
        above = lines[: node.lineno - 1]
        comment = lines[(value.end_lineno or 0) - 1][value.end_col_offset :].partition(b"#")[2]
        if not comment and above and above[-1].startswith(b"#"):
            comment = above[-1][1:]
        try:
            default = ast.literal_eval(value)
        except ValueError:
            default = ast.unparse(value)
        annotation = ast.unparse(node.annotation)
        found[name] = Parameter(name, annotation, default, comment.decode().strip(), BOOK_ONLY in above)
    return found


def with_values(source: str, values: Mapping[str, Any]) -> str:
    """Write values into a parameters cell in place of its defaults, keeping everything else."""
    lines, known = source.encode().splitlines(keepends=True), declared(source)
    for name, _, old in reversed(_declarations(source)):
        if name in values:
            new = repr(json.loads(json.dumps(values[name], default=str)))
            if known[name].kind is Path and values[name] is not None:
                new = f"Path({str(values[name])!r})"
            first, last = old.lineno - 1, (old.end_lineno or 0) - 1
            line = lines[first][: old.col_offset] + new.encode() + lines[last][old.end_col_offset :]
            lines[first : last + 1] = [line]
    return b"".join(lines).decode()


def check(given: Mapping[str, Any], known: Mapping[str, Parameter], folder: Path = Path()) -> dict[str, Any]:
    """Check and convert parameters. The command, papermill and JupyterLab all come through here.

    Parameters
    ----------
    given : mapping
        Values by name, as text or already typed.
    known : mapping
        The notebook's parameters.
    folder : Path
        What relative paths are relative to. They come back absolute.
    """
    for name in given:
        if name not in known:
            raise unknown_name("parameter", name, known)
    return {name: known[name].convert(value, folder) for name, value in given.items()}


def check_session(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """Check the parameters of a running notebook: those of its cell, and any set straight after it."""
    history: Sequence[str] = namespace.get("In", ())
    assigned = [_assignments(source) for source in history]
    starts = [i for i, nodes in enumerate(assigned) if any(isinstance(n, ast.AnnAssign) for n in nodes)]
    if not starts:
        return {}
    names = []
    for nodes in assigned[starts[-1] :]:
        if not nodes:
            break
        names += [ast.unparse(n.targets[0] if isinstance(n, ast.Assign) else n.target) for n in nodes]
    given = {name: namespace.get(name) for name in names if not name.startswith("PAPERMILL_")}
    return check(given, declared(history[starts[-1]]))


def _assignments(source: str) -> list[ast.Assign | ast.AnnAssign]:
    """Return a cell's statements if it does nothing but set values."""
    try:
        body = ast.parse(source).body
    except SyntaxError:
        return []
    nodes = [node for node in body if isinstance(node, ast.Assign | ast.AnnAssign)]
    calls = {
        ast.unparse(part.func) for node in nodes for part in ast.walk(node) if isinstance(part, ast.Call)
    }
    return nodes if len(nodes) == len(body) and calls <= {"Path", "float"} else []


def read_parameter_file(path: Path, known: Mapping[str, Parameter]) -> dict[str, Any]:
    """Read a YAML file of parameters, whose relative paths are relative to the file itself."""
    try:
        # Everything is read as text, or YAML would turn 007 into 7 and no into False.
        given = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML; put quotes round values like *x. {error}") from None
    if not isinstance(given, dict):
        raise InputError(f"{path.name} must hold lines of the form 'name: value'.")
    if (version := given.pop("format", FILE_FORMAT)) != FILE_FORMAT:
        raise InputError(f"{path.name} has format {version}; this markercheck reads format {FILE_FORMAT}.")
    return check({name: None if value == "~" else value for name, value in given.items()}, known, path.parent)
