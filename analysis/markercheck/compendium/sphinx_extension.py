"""What the book adds to Sphinx: links to the glossary, and a search index that knows hyphenated words."""

import re
from collections.abc import Iterator
from itertools import groupby

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish
from sphinx.util.nodes import make_refnode


class HyphenatedEnglish(SearchEnglish):
    """Indexes "c-index" whole as well as in parts. book/static/search.js splits a query to match."""

    def split(self, input: str) -> list[str]:
        return super().split(input) + re.findall(r"\w+(?:-\w+)+", input)


def link_terms(app: Sphinx, page: nodes.document, name: str) -> None:
    """Link the first use of each of the glossary's terms in a page's paragraphs."""
    objects = app.env.domaindata["std"]["objects"]
    targets = {term.lower(): to for (kind, term), to in objects.items() if kind == "term" and to[0] != name}
    if not targets:
        return
    longest_first = "|".join(
        re.escape(term).replace(r"\ ", r"\s") for term in sorted(targets, key=len, reverse=True)
    )
    pattern = re.compile(rf"(?<![\w-])({longest_first})s?(?![\w-])", re.IGNORECASE)

    def linked(text: str) -> Iterator[nodes.Node]:
        done = 0
        for use in pattern.finditer(text):
            if target := targets.pop(" ".join(use[1].lower().split()), None):
                yield nodes.Text(text[done : use.start()])
                glossary, anchor = target
                yield make_refnode(
                    app.builder, name, glossary, anchor, nodes.inline("", use[0], classes=["std-term"])
                )
                done = use.end()
        yield nodes.Text(text[done:])

    for paragraph in page.findall(nodes.paragraph):
        children: list[nodes.Node] = []
        # Each line of the source is a node, and a term may run over two.
        for kind, run in groupby(paragraph.children, type):
            pieces = list(run)
            children += linked("".join(map(str, pieces))) if kind is nodes.Text else pieces
        paragraph[:] = children


def setup(app: Sphinx) -> None:
    """Let Sphinx load this module as an extension."""
    app.add_search_language(HyphenatedEnglish)
    app.connect("doctree-resolved", link_terms)
