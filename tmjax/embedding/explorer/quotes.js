// Quotations from the corpus, with the words that matter marked.

const NO_QUOTES = "This page quotes no text, because it was made without a corpus. To see sentences, make it again with --corpus.";

function quotation([text, place, isWhole], marked) {
  const spelt = (word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll("'", "['’]").replaceAll(" ", "\\s+");
  const choices = marked.toSorted((a, b) => b.length - a.length).map(spelt).join("|");
  const pieces = text.split(new RegExp(`(?<![\\p{L}\\p{N}])(${choices || "(?!)"})(?![\\p{L}\\p{N}])`, "giu"));
  const shown = pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
  return element("blockquote", {}, element("span", {}, isWhole ? shown : ["…", shown, "…"]), element("cite", {}, place));
}
