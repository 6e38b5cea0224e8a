"""Writes and reads the text files that hold a model or a classifier. Nothing in one is run."""

from pathlib import Path
from typing import Annotated, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, FiniteFloat, ValidationError, model_validator

from .errors import InputError, unknown_name

FORMAT = 1
MAX_BYTES = 50_000_000  # A baseline takes up to 40 bytes for each event.
_DEEPEST = 20


def _with_plain_minus(typed: object) -> object:
    """Accept a minus sign as it is copied from a paper."""
    return typed.replace("−", "-").replace("–", "-") if isinstance(typed, str) else typed


Number = Annotated[FiniteFloat, BeforeValidator(_with_plain_minus)]


class Section(BaseModel):
    """Some keys of a file. A misspelt one is refused, and letter case does not matter."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, typed: object) -> object:
        if not isinstance(typed, dict):
            return typed
        fields = cls.model_fields
        names = {
            alias: name
            for name, field in fields.items()
            for alias in getattr(field.validation_alias, "choices", [name])
        }
        known: dict[str, object] = {}
        for key, value in typed.items():
            if (name := names.get(key.lower().replace(" ", "_"))) is None:
                raise unknown_name("key", key, fields)
            if name in known:
                raise InputError(f"{name} is given twice.")
            known[name] = value
        return known


class _TextLoader(yaml.CBaseLoader):
    """Reads every value as text, so that a level called no or 01 stays one, and no tag builds anything."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise InputError(f"{key.value!r} is given twice, on line {key.start_mark.line + 1}.")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _parse(text: bytes) -> object:
    depth = 0
    for event in yaml.parse(text, _TextLoader):  # Aliases or deep nesting could exhaust the memory.
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            raise InputError(f"*{event.anchor} is an alias. Write it out in each place.")
        if depth > _DEEPEST:
            raise InputError("it is nested too deeply to be a model.")
    return yaml.load(text, _TextLoader)


def write_file(path: str | Path, keys: dict[str, object], heading: str) -> None:
    """Write plain keys as YAML, after a comment and the format's version."""
    text = yaml.dump(
        {"format": FORMAT} | keys,
        Dumper=yaml.CSafeDumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=110,
    )
    try:
        Path(path).expanduser().write_text(f"# {heading}\n{text}", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


Keys = TypeVar("Keys", bound=Section)


def read_file(path: str | Path, schema: type[Keys]) -> Keys:
    """Read and check a file that `write_file` wrote or someone typed. Nothing in it is run."""
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is over {MAX_BYTES // 10**6} MB, too large to be a model.")
        keys = _parse(path.read_bytes())
        if not isinstance(keys, dict):
            raise InputError("it is not a model, which is a list of `key: value` lines.")
        if (version := keys.pop("format", "1")) != str(FORMAT):
            raise InputError(
                f"it has format {version}, and this markercheck reads format {FORMAT}. Upgrade markercheck."
            )
        if keys.get("kind") == "classifier" and "variables" in schema.model_fields:
            raise InputError("it holds an expression classifier. Open it with load_classifier.")
        return schema.model_validate(keys)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValidationError as error:
        raise InputError(f"In {path.name}, {_explain(error)}") from error
    except InputError as error:
        raise InputError(f"Cannot use {path.name}: {error}") from error
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" near line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InputError(
            f"{path.name} is not readable as YAML{place}. Indent with spaces, close each bracket, and put "
            "quotes around a name that starts with a sign, as in '>50'."
        ) from error


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    place = " > ".join(key for key in first["loc"] if isinstance(key, str) and key not in ("", "[key]"))
    if first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    elif first["type"] == "missing":
        problem = "This key is needed."
    elif first["type"] in ("dict_type", "model_type"):
        problem = (
            "Expected `key: value` pairs, such as {5: 0.8} for a baseline or {I: 0, II: 0.4} for levels."
        )
    elif first["type"] == "float_parsing":
        problem = f"Expected a plain number, with a space after any colon, not {str(first['input'])[:40]!r}."
    else:
        problem = f"{first['msg'].replace('Input', 'This')}, not {str(first['input'])[:40]!r}."
    return f"{place or 'at the top level'}: {problem}"
