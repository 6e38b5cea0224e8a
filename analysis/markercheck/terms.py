"""Variables to columns: the one encoder, learnt on training patients and applied to any table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from .errors import InputError, name_some, unknown_name
from .levels import has_level, in_levels
from .shapes import RankGrids, Ranks, place_knots, spline_columns
from .standardising import row_blocks

SPLINE_KNOTS, MAX_KNOTS = 4, 20
_NARROW = 12
_LOGS = {"log": np.log, "log1p": np.log1p}
_LOG_NAMES = {"log": "log({})", "log1p": "log({}+1)"}


@dataclass(frozen=True)
class Term:
    """How one variable enters a model.

    Attributes
    ----------
    scale : str
        "rank" is the normal score of the rank among the training patients. "levels" gives every level
        of a category a column, the reference too, which only a penalised model can fit.
    knots : int or tuple of float
        Of a restricted cubic spline on that scale: how many to place, or where. Zero is a straight line.
    """

    scale: Literal["linear", "log", "log1p", "rank", "levels"] = "linear"
    knots: int | tuple[float, ...] = 0

    @property
    def n_knots(self) -> int:
        """The number of knots, however they were given."""
        return self.knots if isinstance(self.knots, int) else len(self.knots)


AskedTerm = Term | str | Iterable[float]


def read_term(asked: AskedTerm, values: pd.Series) -> Term:
    """Check what a user asked for against the variable, and settle what depends on its values."""
    if isinstance(asked, Term):
        return asked
    name, word = values.name, asked.strip().lower() if isinstance(asked, str) else None
    if values.dtype == "category":
        raise InputError(f"{name!r} is categorical, so it has levels and no shape. Take it out of terms.")
    if word == "linear":
        return Term()
    if word == "rank":
        return Term("rank")
    if word == "log":
        if values.min() < 0:
            raise InputError(f"{name!r} goes down to {values.min():g}, so it has no log. Use 'rank' instead.")
        return Term("log" if values.min() > 0 else "log1p")
    term = Term(
        knots=min(SPLINE_KNOTS, max(values.nunique(), 3)) if word == "spline" else _read_knots(asked, name)
    )
    if values.nunique() < term.n_knots:
        raise InputError(f"{name!r} takes {values.nunique()} values, too few for {term.n_knots} knots.")
    if not isinstance(term.knots, int) and (term.knots[1] < values.min() or values.max() < term.knots[-2]):
        raise InputError(
            f"{name!r} runs from {values.min():g} to {values.max():g}, which leaves out some of its inner "
            "knots. Give them in the variable's own unit. A cohort that only tests a model needs no terms."
        )
    return term


def _read_knots(asked: str | Iterable[float], name: object) -> tuple[float, ...]:
    try:
        listed = asked.strip("[]() ").replace(",", " ").split() if isinstance(asked, str) else asked
        knots = tuple(sorted(map(float, listed)))
    except (TypeError, ValueError):
        knots = ()
    if not (3 <= len(set(knots)) == len(knots) <= MAX_KNOTS and np.isfinite(knots).all()):
        raise InputError(
            f"The term for {name!r} must be 'linear', 'log', 'rank', 'spline', or 3 to {MAX_KNOTS} different "
            f"knots such as [0, 1, 9]; not {asked!r}."
        )
    return knots


@dataclass(frozen=True, eq=False)
class Design:
    """A cohort's variables as numbers.

    Attributes
    ----------
    matrix : ndarray of shape (patients, columns)
        NaN marks a value still to be imputed.
    columns : ndarray of str
        A numeric variable keeps its name, unless it is ``log(pgr)``. A level is named ``stage=III``, and a
        spline's further columns ``age'`` and ``age''``.
    variables : ndarray of str
        The variable that each column comes from.
    """

    matrix: np.ndarray
    columns: np.ndarray
    variables: np.ndarray


@dataclass(frozen=True, eq=False)
class _Layout:
    """Which columns each variable gives. No patient's values change it."""

    columns: np.ndarray
    variables: np.ndarray
    starts: np.ndarray  # Each variable's first column.
    ranked: np.ndarray  # The positions of the variables that are ranked,
    unranked: np.ndarray  # of those that are taken as they are,
    shaped: dict[int, Term]  # and of those that become levels, a spline or a logarithm.


@dataclass(frozen=True, eq=False)
class Terms:
    """Turns variables into columns, in the way that was learnt from some training patients."""

    names: pd.Index
    levels: dict[str, pd.Index]
    terms: dict[str, Term]
    layout: _Layout
    values: np.ndarray  # A row for each variable, as `values_of` gives it.
    ranks: Ranks | RankGrids
    knots: dict[str, np.ndarray]  # Each spline's: as given, or as placed, in its variable's own unit.
    training: np.ndarray | None = None  # Marks the patients to rank among, if not all of them.

    @classmethod
    def learn(cls, data: pd.DataFrame, asked: Mapping[str, AskedTerm]) -> Self:
        """Learn from a table of floats and categoricals. A variable with no term is a straight line."""
        terms = {name: read_term(term, data[name]) for name, term in asked.items() if name in data}
        return cls.of_rows(data.columns, *as_rows(data), terms)

    @classmethod
    def of_rows(
        cls, names: pd.Index, levels: dict[str, pd.Index], values: np.ndarray, terms: Mapping[str, Term]
    ) -> Self:
        """Learn from variables as `as_rows` gives them. The values are shared, and not copied."""
        layout = _lay_out(names, levels, terms)
        knots = _knots_in(names, layout, values)
        return cls(names, levels, dict(terms), layout, values, Ranks(values, layout.ranked), knots)

    @classmethod
    def settled(cls, terms: dict[str, Term], levels: dict[str, pd.Index], grids: list[pd.Series]) -> Self:
        """Make terms without patients, from a term for every variable and a grid for every ranked one."""
        empty = cls.of_rows(pd.Index(list(terms), object), levels, np.empty((len(terms), 0)), terms)
        return replace(empty, ranks=RankGrids(grids))

    def learnt_from(self, training: np.ndarray) -> Self:
        """Learn the same columns again from the marked patients alone."""
        return replace(
            self, training=training, knots=_knots_in(self.names, self.layout, self.values, training)
        )

    @property
    def depends_on_patients(self) -> bool:
        """Whether other training patients would give other ranks or knots."""
        placed = (term.knots and isinstance(term.knots, int) for term in self.layout.shaped.values())
        return len(self.layout.ranked) > 0 or any(placed)

    @property
    def rank_columns(self) -> np.ndarray:
        """The positions of the columns that hold normal scores."""
        return self.layout.starts[self.layout.ranked]

    def apply(self, data: pd.DataFrame) -> Design:
        """Encode any table that has the variables. Its levels may be in another order or letter case."""
        return self.encode(self.values_of(data))

    def values_of(self, data: pd.DataFrame) -> np.ndarray:
        """Give each variable as a row of numbers, a level as its place among the training levels."""
        if not isinstance(data, pd.DataFrame):
            raise InputError(f"Expected a DataFrame of patients, not a {type(data).__name__}.")
        # A name such as stage=III is one level of a variable, which the LASSO kept alone.
        absent = {name: name.partition("=") for name in self.names.difference(data.columns, sort=False)}
        if unknown := [name for name, (variable, _, _) in absent.items() if variable not in data]:
            others = f" The model also needs {name_some(unknown[1:], 20)}." if unknown[1:] else ""
            raise InputError(f"{unknown_name('column', unknown[0], data.columns)}{others}")
        single = {name: has_level(data[variable], level) for name, (variable, _, level) in absent.items()}
        data = data.assign(**single)[self.names]
        if not data.columns.is_unique:
            raise InputError(
                f"The table has two columns called {name_some(data.columns[data.columns.duplicated()])}."
            )
        for name, kind in data.dtypes.items():
            if name in self.levels or kind.kind not in "fiub":
                data[name] = self.as_numbers(data[name])
        return as_rows(data)[1]

    def as_numbers(self, values: pd.Series) -> np.ndarray:
        """Give one variable, known by the Series' name, as in `values_of`."""
        if values.name in self.levels:
            codes = in_levels(values, self.levels[values.name]).codes
            return np.where(codes < 0, np.nan, codes)
        numbers = pd.to_numeric(values.astype(object), errors="coerce")
        if len(text := values[numbers.isna() & values.notna()]):
            raise InputError(f"{values.name!r} is numeric in the model, but here holds {name_some(text, 3)}.")
        return numbers.to_numpy(float)

    def encode(self, values: np.ndarray | None = None, out: np.ndarray | None = None) -> Design:
        """Encode rows of numbers, as `values_of` gives them; by default, those of its own patients.

        `out` is an array of columns by patients to write them into.
        """
        layout, given = self.layout, values
        values = self.values if values is None else values
        out = np.empty((len(layout.columns), values.shape[1])) if out is None else out
        for block in row_blocks(values):
            out[layout.starts[layout.unranked[block]]] = values[layout.unranked[block]]
        if given is not None:
            for row, at in enumerate(layout.ranked):
                out[layout.starts[at]] = self.ranks.scores_of(given[at], row, self.training)
        elif len(layout.ranked) and isinstance(self.ranks, Ranks):
            self.ranks.write_scores(out, self.rank_columns, self.training)
        for at, term in layout.shaped.items():
            columns = self._shape(at, term, out[layout.starts[at]] if term.scale == "rank" else values[at])
            out[layout.starts[at] : layout.starts[at] + len(columns)] = columns
        return Design(out.T, layout.columns, layout.variables)

    def _shape(self, at: int, term: Term, values: np.ndarray) -> np.ndarray:
        name = self.names[at]
        if name in self.levels:
            codes = np.arange(term.scale != "levels", len(self.levels[name]))[:, None]
            return np.where(np.isnan(values), np.nan, values == codes)
        if term.scale in _LOGS:
            if (values <= 0).any() if term.scale == "log" else (values < 0).any():
                raise InputError(
                    f"{name!r} goes down to {np.nanmin(values):g}, which the model's log cannot take."
                )
            values = _LOGS[term.scale](values)
        return spline_columns(values, self.scaled_knots(at)) if term.knots else values[None]

    def scaled_knots(self, at: int) -> np.ndarray:
        """Give the knots of the variable at this position, on the scale on which it bends."""
        term, knots = self.layout.shaped[at], self.knots[self.names[at]]
        if not isinstance(term.knots, int) or term.scale == "linear":
            return knots
        if term.scale in _LOGS:
            return _LOGS[term.scale](knots)
        scores = self.ranks.scores_of(knots, int(self.layout.ranked.searchsorted(at)), self.training)
        return scores if np.diff(scores).all() else scores[0] + knots - knots[0]


def _knots_in(
    names: pd.Index, layout: _Layout, values: np.ndarray, patients: np.ndarray | slice = slice(None)
) -> dict[str, np.ndarray]:
    return {
        names[at]: place_knots(values[at, patients], term.knots)
        if isinstance(term.knots, int)
        else np.array(term.knots)
        for at, term in layout.shaped.items()
        if term.knots
    }


def _lay_out(names: pd.Index, levels: Mapping[str, pd.Index], terms: Mapping[str, Term]) -> _Layout:
    columns: list[str] = []
    starts, ranked, unranked, shaped, straight = [], [], [], {}, Term()
    for at, name in enumerate(names.tolist()):
        term = terms.get(name, straight)
        starts.append(len(columns))
        if name in levels:
            columns += [f"{name}={level}" for level in levels[name].tolist()[term.scale != "levels" :]]
        elif term.knots:
            columns += [name + "'" * primes for primes in range(term.n_knots - 1)]
        else:
            columns.append(_LOG_NAMES[term.scale].format(name) if term.scale in _LOGS else name)
        if term.scale == "rank":
            ranked.append(at)
        if name in levels or term.knots or term.scale in _LOGS:
            shaped[at] = term
        elif term.scale != "rank":
            unranked.append(at)
    variables = np.repeat(names.to_numpy(object), np.diff([*starts, len(columns)]))
    first, by_rank, as_it_is = (np.array(listed, int) for listed in (starts, ranked, unranked))
    return _Layout(np.array(columns, dtype=object), variables, first, by_rank, as_it_is, shaped)


def as_rows(data: pd.DataFrame) -> tuple[dict[str, pd.Index], np.ndarray]:
    """Give a table's levels, and a copy of each variable as a row of numbers: a level as its place."""
    rows = np.empty(data.shape[::-1])
    if len(rows) > _NARROW:  # Many columns are quicker to take together, and a few one by one.
        numeric = np.array([kind.kind in "fiub" for kind in data.dtypes], bool)
        for block in np.array_split(np.flatnonzero(numeric), len(rows) // 2000 + 1):
            rows[block] = data.take(block, axis=1).to_numpy(float).T
        others = ((at, data[data.columns[at]]) for at in np.flatnonzero(~numeric).tolist())
    else:
        others = ((at, column) for at, (_, column) in enumerate(data.items()))
    levels, text = {}, []
    for at, column in others:
        if isinstance(values := column.array, pd.Categorical):
            levels[column.name], rows[at] = (
                values.categories,
                np.where(values.codes < 0, np.nan, values.codes),
            )
        elif column.dtype.kind in "fiub":
            rows[at] = column.to_numpy(float)
        else:
            text.append(column.name)
    if text:
        raise InputError(f"{name_some(text)} must be numeric or categorical. read_cohort converts text.")
    if (infinite := np.isinf(rows).any(axis=1)).any():
        raise InputError(f"{name_some(data.columns[infinite])} holds an infinite value.")
    return levels, rows
