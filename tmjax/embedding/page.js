// The Tsetlin Machine's part of the page.

function openModel({ words, clauses, rates, sentences }, { weights, gaps, starts, inferred }) {
  const width = clauses.length, columns = gaps, scales = new Float64Array(words.length);
  for (let id = 0, column = 0; id < words.length; id++) {
    let squares = 0;
    for (let at = starts[id]; at < starts[id + 1]; at++) {
      column += gaps[at];
      columns[at] = column -= column >= width ? width : 0;
      squares += weights[at] * weights[at];
    }
    scales[id] = 1 / Math.max(Math.sqrt(squares), 1);
  }

  function row(id) {
    const dense = new Float64Array(width);
    for (let at = starts[id]; at < starts[id + 1]; at++) dense[columns[at]] = weights[at];
    return dense;
  }

  function products(vector) {
    const found = new Float64Array(words.length);
    for (let id = 0; id < words.length; id++) {
      let sum = 0;
      for (let at = starts[id]; at < starts[id + 1]; at++) sum += weights[at] * vector[columns[at]];
      found[id] = sum;
    }
    return found;
  }

  // A weight as it is shown: 0 if there is none, and with a mark if it is inferred.
  function shown(id, clause) {
    const at = starts[id] + columns.subarray(starts[id], starts[id + 1]).indexOf(clause);
    if (at < starts[id]) return "0";
    return `${(inferred[at >> 3] >> (7 - (at & 7))) & 1 ? "~" : ""}${weights[at]}`;
  }

  const key = () => inferred.some(Boolean) ? note("~ marks a weight inferred mostly from similar words, not from the word's own text.") : [];
  const named = (clause) => link({ clause }, clauses[clause]);

  return {
    scores: (id) => products(row(id)).map((product, other) => product * scales[id] * scales[other]),

    word(id) {
      const cells = (clause) => [shown(id, clause), named(clause)];
      return [heading("Clauses that vote for it"), table(["weight", "clause"], ranked(row(id)), cells, 15), key()];
    },

    pair(id, other) {
      const first = row(id), second = row(other);
      function part(caption, verb, valueOf, count) {
        const values = range(width).map((clause) => valueOf(first[clause] * scales[id], second[clause] * scales[other]));
        const cells = (clause) => [values[clause].toFixed(3), shown(id, clause), shown(other, clause), named(clause)];
        return [heading(caption), table([verb, words[id], words[other], "clause"], ranked(values), cells, count)];
      }
      const lead = (a, b) => Math.max(a - b, 0) ** 2 / 2;
      return [
        part("Shared clauses, which add up to the similarity", "adds", (a, b) => a * b, 10),
        part(`More of ${words[id]}`, "takes", lead, 5),
        part(`More of ${words[other]}`, "takes", (a, b) => lead(b, a), 5),
        key(),
      ];
    },

    clause(number) {
      const column = products(Float64Array.from(range(width), (clause) => clause === number)), linked = ranked(column);
      const rate = rates[number] === null ? "" : ` True of ${(100 * rates[number]).toFixed(2)}% of contexts.`;
      const quotes = (sentences[number] ?? []).map((sentence) => element("blockquote", {}, sentence));
      const listed = table(["weight", "word"], linked, (id) => [shown(id, number), link({ word: words[id] }, words[id])], 15);
      const parts = [element("h2", {}, clauses[number]), note(`Clause ${number}.${rate}`), quotes, heading("Words that it votes for"), listed, key()];
      return { parts, near: linked.slice(0, 40) };
    },
  };
}
