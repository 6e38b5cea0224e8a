"""Reads a notebook's parameters from its own cell, and checks the values that users give them."""

import ast
import json
import re
import typing
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import yaml
from pydantic import ConfigDict, PydanticSchemaGenerationError, TypeAdapter, ValidationError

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
    kind: Any  # The type of a value that is set.
    optional: bool
    default: Any
    help: str
    book_only: bool

    @property
    def takes(self) -> str:
        """The type in words."""
        choices = [self.kind] if (get_origin(self.kind) or self.kind) in _WANTED else get_args(self.kind)
        words = " or ".join(_WANTED.get(get_origin(each) or each, str(each)) for each in choices)
        return words + " or none" * (self.optional and self.default is not None)

    def convert(self, value: Any, folder: Path) -> Any:
        """Give a value its declared type, whether it arrives typed or as text."""
        # A class or a column may well be called "none".
        nothing = (None, "", "None", "null", *(() if self.kind is str else ("none",)))
        if self.optional and value in nothing and value not in get_args(self.kind):
            return None
        return self._convert(value, self.kind, folder)

    def _convert(self, value: Any, kind: Any, folder: Path) -> Any:
        container, members = get_origin(kind) or kind, get_args(kind)
        if container in (list, dict, UnionType) and isinstance(value, str):
            value = self._unbracket(value)
        if container is UnionType:  # The value's shape chooses: text or a list, a list or pairs.
            paired = isinstance(value, Mapping) or (isinstance(value, str) and "=" in value)
            shape = dict if paired else list if isinstance(value, list | tuple) else str
            fitting = (member for member in members if (get_origin(member) or member) is shape)
            return self._convert(value, next(fitting, members[0]), folder)
        if container is list and not isinstance(value, Mapping):
            return [self._convert(item, _item_type(item, members), folder) for item in _split(value)]
        if container is dict:
            pairs = value if isinstance(value, Mapping) else self._pairs(value, several=members[1] is list)
            return {
                str(key): self._convert(_entry(item, members[1]), members[1], folder)
                for key, item in pairs.items()
            }
        if value is None:
            raise InputError(f"{self.name} needs a value. {self.help}".strip())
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

    def _pairs(self, value: Any, *, several: bool) -> dict[str, Any]:
        """Read ``a=1,b=2``. Where a name may have `several` values, also ``a=1|2,a=3|4`` and ``a>=1``."""
        pairs: dict[str, list[str]] = {}
        sign = r"=|(?=[<>]|!=)" if several else "="
        for item in _split(value):
            if not (pair := re.fullmatch(rf"(.+?)\s*(?:{sign})\s*(.*)", str(item))):
                raise InputError(
                    f"{self.name} must be pairs such as stage=I{'|II' * several},grade=1, not {value!r}."
                )
            pairs.setdefault(pair[1], []).append(pair[2])
        return {
            key: [_entry(each, list) for each in items] if several and items[1:] else items[-1]
            for key, items in pairs.items()
        }

    def _unbracket(self, text: str) -> Any:
        """Read ``[age, stage]`` and ``{stage: I}`` as a parameter file does. ``[ab]*`` is a pattern."""
        if not re.fullmatch(r"\[[^\]]*\]|\[.*['\"].*\]|\{.*\}", text.strip()):
            return text
        try:
            return yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError:
            raise InputError(f"{self.name}: {text} cannot be read. Put quotes round items like *x.") from None


def _item_type(item: Any, members: tuple[Any, ...]) -> Any:
    """Give the type of a list's item. A bare list holds text, or lists of it."""
    return members[0] if members else list if isinstance(item, list | tuple) else str


def _entry(item: Any, kind: Any) -> Any:
    """Bring one name's value to its shape. Lists are written ``I|II``, and a spline's knots ``0 1 9``."""
    if kind is list:
        return [each.strip() for each in item.split("|")] if isinstance(item, str) else item
    return " ".join(map(str, item)) if isinstance(item, list | tuple) else item


def _split(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return list(value) if isinstance(value, Iterable) else [] if value is None else [value]


def _type(annotation: ast.expr) -> tuple[Any, bool]:
    """Give the type that an annotation stands for, and whether it allows None too."""
    holder = SimpleNamespace(__annotations__={"it": ast.unparse(annotation)})
    TypeAdapter(kind := get_type_hints(holder, {**vars(typing), "Path": Path})["it"])
    members = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
    return reduce(or_, [each for each in members if each is not NoneType] or members), NoneType in members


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
        except (ValueError, TypeError):
            default = ast.unparse(value)
        with suppress(NameError, PydanticSchemaGenerationError):  # No parameter can have such a type.
            meaning = comment.decode().strip()
            found[name] = Parameter(name, *_type(node.annotation), default, meaning, BOOK_ONLY in above)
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

    Values are text or already typed. Paths are relative to `folder`, and come back absolute.
    """
    for name in given:
        if name not in known:
            raise unknown_name("parameter", name, known)
    return {name: known[name].convert(value, folder) for name, value in given.items()}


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
