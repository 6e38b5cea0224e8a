"""Numbers and users' words, made fit for a sentence."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..resources import ROOT

# An underscore inside a word is harmless, and a list marker matters only at the start.
_MARKUP = re.compile(r"[\\`*\[\]<>&#|{}~$]|(?<![^\W_])_|_(?![^\W_])|^[-+:%=(]")


def plain(text: object) -> str:
    """Escape a user's words, such as a column name, so that Markdown shows them as they are."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped)


def label_of(name: object, labels: Mapping[str, str]) -> str:
    """Put a user's label in place of a variable's name, also in ``stage=III``, ``log(pgr)`` and ``age'``."""
    text = str(name)
    for pattern in (r"()(.*)()", r"()(.*?)(=.*|'+)", r"(log\()(.*?)((?:\+1)?\))"):
        if (parts := re.fullmatch(pattern, text)) and parts[2] in labels:
            return parts[1] + labels[parts[2]] + parts[3]
    return text


def counted(count: int, noun: str) -> str:
    """Write ``1 marker`` or ``20 markers``."""
    return f"{whole(count)} {noun}{'s' * (count != 1)}"


def listing(names: Sequence[str], limit: int = 6) -> str:
    """Write names as ``a, b and c``, counting those past the limit."""
    words = [plain(name) for name in names[:limit]] + [f"{len(names) - limit:,} more"] * (len(names) > limit)
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def number(value: float, digits: int = 3) -> str:
    """Round to `digits` decimals, with a true minus sign."""
    return f"{value:z,.{digits}f}".replace("-", "−").replace("inf", "∞").replace("nan", "–")


def change(before: float, after: float, digits: int = 3) -> float:
    """Subtract two values as they are printed, so that a reader's own subtraction agrees."""
    return round(round(float(after), digits) - round(float(before), digits), digits)


def decimals(before: float, after: float) -> int:
    """Give the decimals for two values and their `change`: three, or four if three would distort it."""
    return 3 if change(before, after) == round(float(after - before), 3) else 4


def whole(count: int) -> str:
    """Write a count as tables do: ``2982``, but ``10,000``."""
    return f"{count:,}" if count > 9999 else str(count)


def measured(value: float) -> str:
    """Write a measurement to three significant figures, or in full if it is larger."""
    return (whole(round(value)) if 100 <= abs(value) < 1e9 else f"{value:z.3g}").replace("-", "−")


def ratio(value: float) -> str:
    """Write a hazard ratio to two decimals, or to two figures if it is tiny or huge."""
    return f"{value:.2g}" if value < 0.1 or value >= 1000 else number(value, 2)


def p_value(p: float) -> str:
    """Write ``p = 0.46``, ``p = 0.048`` or ``p < 0.001``, never rounding a larger value down to 0.05."""
    if math.isnan(p):
        return "p not available"
    if p < 0.001:
        return "p < 0.001"
    return f"p = {p:.{2 if p >= 0.1 else 4 if round(p, 3) == 0.05 else 3}f}"


def bare_p(p: float) -> str:
    """Write a p-value for a cell of a table, as the sentences round it."""
    return "–" if math.isnan(p) else p_value(p).removeprefix("p ").removeprefix("= ")


def percent(share: float, digits: int = 0) -> str:
    """Write a share such as 0.46 as ``46%``."""
    return f"{number(100 * share, digits)}%"


def interval(lower: float, upper: float, digits: int | None = None, *, percentage: bool = False) -> str:
    """Write ``0.512 to 0.634``, or ``51% to 63%``."""
    write = percent if percentage else number
    return " to ".join(write(end) if digits is None else write(end, digits) for end in (lower, upper))


def citation(role: str, keys: str) -> str:
    """Write a ``cite:t`` role as ``Shah and Peters (2020)``, and any other in brackets."""
    from pybtex.database import parse_file  # Few reports cite anything.

    entries, cited = parse_file(ROOT / "book" / "references.bib").entries, []
    for key in map(str.strip, keys.split(",")):
        if key not in entries:
            cited.append(key)
            continue
        names = [str(person.rich_last_names[-1]) for person in entries[key].persons["author"]]
        who = f"{names[0]} et al." if len(names) > 2 or "others" in names else " and ".join(names)
        year = entries[key].fields["year"]
        cited.append(f"{who} ({year})" if role == "cite:t" else f"{who}, {year}")
    return "; ".join(cited) if role == "cite:t" else f"({'; '.join(cited)})"


def markdown_renderer(*, allow_html: bool = False) -> MarkdownIt:
    """Make a Markdown renderer with tables and mathematics, which by default shows HTML as text."""

    def maths(source: str, options: dict[str, Any]) -> str:
        return escapeHtml(rf"\[{source}\]" if options["display_mode"] else rf"\({source}\)")

    def words(_: Any, tokens: Any, index: int, *rest: Any) -> str:
        # Jupyter typesets whatever lies between two dollar signs of one element.
        return escapeHtml(tokens[index].content).replace("$", "<span>$</span>")

    renderer = MarkdownIt("commonmark", {"html": allow_html}).enable("table").disable("image")
    renderer.add_render_rule("text", words)
    return renderer.use(dollarmath_plugin, allow_digits=False, renderer=maths)


def unmarked(markdown: str) -> list[str]:
    """Return the paragraphs of some Markdown as bare text, for a terminal."""
    paragraphs = (token.children for token in markdown_renderer().parse(markdown) if token.children)
    return ["".join(" " if "break" in part.type else part.content for part in parts) for parts in paragraphs]
