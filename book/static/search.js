// Sphinx's search calls this. A hyphenated word stays whole if the book has it; a lone letter matches everything.
function splitQuery(query) {
  const { terms, titleterms } = Search._index;
  const indexed = (word) => [terms, titleterms].some((index) => new Stemmer().stemWord(word.toLowerCase()) in index);
  const words = query.match(/[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*/gu) ?? [];
  return words.flatMap((word) => (indexed(word) ? word : word.split("-"))).filter((word) => word.length > 1);
}

// The Python reference comes after the prose, unless the query is written as code.
document.addEventListener("DOMContentLoaded", () => {
  const asksForCode = /[_.]/.test(new URLSearchParams(location.search).get("q"));
  if (window.Scorer && !asksForCode) Scorer.score = ([page, , , , score]) => (page === "api" ? score - 1000 : score);
});
