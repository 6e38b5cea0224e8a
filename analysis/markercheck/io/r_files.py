"""R's .rds and .rda files, read without R.

rdata parses them. Its own conversion is several times slower, and stops at a function in a workspace.
"""

import zoneinfo
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice, name_some
from .labels import codes_as_labels
from .text import read_bytes

Member = TypeVar("Member")

R_SUFFIXES = (".rds", ".rda", ".rdata")

_OPENINGS = (b"RDX", b"RDA", b"RDB", b"X\n", b"A\n", b"A\r\n", b"B\n")
_LATIN1 = 1 << 2  # among a string's flags


def read_r(path: Path) -> Any:
    """Return an .rda file's objects by name, or an .rds file's one.

    Data frames and matrices are DataFrames, an S4 object is a namespace of slots, and code is None.
    """
    from .r_parser import parse  # rdata is slow to import

    content = read_bytes(path)
    if not content.startswith(_OPENINGS):
        raise InputError(f"{path.name} was not written by R's save() or saveRDS(). Check its name's ending.")
    try:
        parsed = parse(content)
        return _Converter(parsed.extra.encoding or "utf-8").convert(parsed.object)
    except Exception as error:  # rdata has no error class of its own
        raise InputError(
            f"{path.name} is cut short, or holds something that only R can read, such as compiled code "
            f"({error}). Open it in R and save the data alone: saveRDS(x, 'x.rds'), or write.csv(x, 'x.csv')."
        ) from error


def _members(content: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each object of an R file with its name; one inside a list is ``list$member``."""
    if not isinstance(content, dict | list):
        yield name, content
        return
    for key, member in content.items() if isinstance(content, dict) else enumerate(content, 1):
        yield from _members(member, f"{name}${key}".removeprefix("$"))


def read_r_tables(path: Path) -> dict[str, pd.DataFrame]:
    """Return a file's data frames and matrices by name, with any row names as a first, unnamed column."""
    return {
        name: table.reset_index(drop=isinstance(table.index, pd.RangeIndex), names="", allow_duplicates=True)
        for name, table in _members(read_r(path))
        if isinstance(table, pd.DataFrame)
    }


def choose_member(found: Mapping[str, Member], name: str | None, parameter: str) -> Member:
    """Return the object that `parameter` names, or the only one."""
    if not found:
        raise InputError(
            "The R file holds no data frame or dense matrix. In R, make one with as.data.frame(x) or "
            "as.matrix(x), and save that."
        )
    if name is None and len(found) > 1:
        raise InputError(f"The R file holds {name_some(found, 20)}. Name one of them as {parameter}.")
    check_choice(parameter, name := name or next(iter(found)), found)
    return found[name]


class _Converter:
    """Makes Python values of rdata's tree of objects."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding
        self.environments: set[int] = set()

    def convert(self, node: Any) -> Any:
        node = node.referenced_object or node
        match node.info.type.name:
            case "LIST":
                return self.pairs(node)
            case "S4":
                return SimpleNamespace(**self.pairs(node.attributes))
            case "ENV":
                return self.environment(node)
            case "VEC":
                return _list([self.convert(item) for item in node.value], self.pairs(node.attributes))
            case "STR":
                return _vector(np.array([*map(self.text, node.value)], object), self.pairs(node.attributes))
            case "LGL" | "INT" | "REAL":
                return _vector(node.value, self.pairs(node.attributes))
        return None

    def pairs(self, node: Any) -> dict[str, Any]:
        found = {}
        while node is not None and node.info.type.name == "LIST":
            if node.tag:
                symbol = node.tag.referenced_object or node.tag
                found[self.text(symbol.value)] = self.convert(node.value[0])
            node = node.value[1]
        return found

    def environment(self, node: Any) -> dict[str, Any]:
        if id(node) in self.environments:  # it holds itself
            return {}
        self.environments.add(id(node))
        chains = [node.value.frame, *(node.value.hash_table.value or ())]
        found = {name: value for chain in chains for name, value in self.pairs(chain).items()}
        self.environments.remove(id(node))
        return found

    def text(self, node: Any) -> Any:
        if node.value is None:
            return np.nan
        encoding = "latin-1" if node.info.gp & _LATIN1 else "utf-8" if node.info.gp else self.encoding
        return node.value.decode(encoding, "replace")


def _list(items: list[Any], attributes: dict[str, Any]) -> Any:
    names = attributes.get("names")
    if "data.frame" not in list(attributes.get("class", ())):
        return items if names is None or names.duplicated().any() else dict(zip(names, items, strict=True))
    columns = []
    for name, item in zip(attributes["names"], items, strict=True):
        if isinstance(item, pd.Series):
            columns.append(item.rename(name))
        elif isinstance(item, pd.DataFrame):  # as from scale() or Surv()
            columns.append(
                item.add_prefix(f"{name}.") if item.shape[1] > 1 else item.set_axis([name], axis=1)
            )
    rows = attributes["row.names"]  # plain numbering is stored as NA and the count
    index = pd.RangeIndex(1, abs(int(rows[1])) + 1) if rows.hasnans else pd.Index(rows)
    return pd.concat([column.set_axis(index) for column in columns] or [pd.DataFrame(index=index)], axis=1)


def _vector(values: np.ndarray, attributes: dict[str, Any]) -> pd.Series | pd.DataFrame:
    classes = list(attributes.get("class", ()))
    if "integer64" in classes:
        values = np.ma.masked_equal(values.view(np.int64), np.iinfo(np.int64).min)
    if np.ma.is_masked(values):
        values = np.ma.filled(values.astype(object if values.dtype == bool else float), np.nan)
    elif values.dtype == float:  # R's NA is a signalling NaN, which upsets NumPy's nan-functions
        values = np.where(np.isnan(values), np.nan, values)
    if len(shape := attributes.get("dim", ())) == 2:
        names = attributes.get("dimnames") or [None, None]
        rows, columns = names.values() if isinstance(names, dict) else names
        return pd.DataFrame(np.reshape(values, tuple(shape), order="F"), rows, columns)
    column = pd.Series(np.asarray(values), attributes.get("names"))
    if "factor" in classes:
        levels = attributes["levels"]
        return column.map(dict(enumerate(levels, 1))).astype(pd.CategoricalDtype(levels.dropna().unique()))
    if "Date" in classes:
        return _clock_times(column * 86_400.0, "UTC")
    if "POSIXct" in classes:
        return _clock_times(column, next(iter(attributes.get("tzone", ())), "UTC"))
    return _labelled(column, attributes) if "haven_labelled" in classes else column


def _clock_times(seconds: pd.Series, zone: str) -> pd.Series:
    """Give the times that the clocks of a zone showed."""
    times = pd.Series(seconds.to_numpy(float).astype("datetime64[s]")).dt.tz_localize("UTC")
    return times.dt.tz_convert(zone if zone in zoneinfo.available_timezones() else "UTC").dt.tz_localize(None)


def _labelled(column: pd.Series, attributes: dict[str, Any]) -> pd.Series:
    """Read a column that haven brought from SPSS, Stata or SAS."""
    missing = column.isin(attributes.get("na_values", ()))
    if "na_range" in attributes:
        missing |= column.between(*attributes["na_range"])
    labels = {code: label for label, code in attributes.get("labels", {}).items()}
    return codes_as_labels(column.mask(missing), labels)
