// The machine's weights, neighbours and senses, as building.py packs them.

function openWeights({ words, firstCopies, estimates }, arrays) {
  const { sizes, gaps, weights, inferred, seen, senseOf, scales, senseWords } = arrays;
  const [starts, senseStarts, wordStarts] = [sizes, arrays.senseCounts, arrays.senseSizes].map((counts) => {
    let total = 0;
    return [0, ...Array.from(counts, (count) => (total += count))];
  });

  // Each clause that a word weighs, with its copies as one. `units` has each copy's part of the unit row.
  function row(id) {
    const found = new Map();
    for (let at = starts[id], column = 0; at < starts[id + 1]; at++) {
      const number = firstCopies[(column += gaps[at])];
      if (!found.has(number)) found.set(number, { number, weight: 0, inferred: true, seen: seen?.[at], sense: senseOf[at] - 1, units: new Map() });
      const entry = found.get(number);
      entry.weight += weights[at];
      entry.inferred &&= Boolean(inferred[at]);
      entry.units.set(column, weights[at] * scales[id]);
    }
    return found;
  }

  const heaviestFirst = (entries) => [...entries].sort((a, b) => b.weight - a.weight);

  return {
    row,
    clauses: (id) => heaviestFirst(row(id).values()),

    // The words that weigh a clause, heaviest first.
    voters(number) {
      const found = words.map((_, id) => ({ id, weight: 0, inferred: true }));
      for (const voter of found) {
        for (let at = starts[voter.id], column = 0; at < starts[voter.id + 1]; at++) {
          if ((column += gaps[at]) === number) Object.assign(voter, { weight: weights[at], inferred: Boolean(inferred[at]), seen: seen?.[at] });
        }
      }
      return heaviestFirst(found.filter(({ weight }) => weight));
    },

    neighbours(id) {
      const count = arrays.neighbours.length / words.length;
      return range(count).map((rank) => [arrays.neighbours[id * count + rank], arrays.thousandths[id * count + rank] / 1000]).filter(([, score]) => score);
    },

    // sketches.py
    estimate(id, other, onPage) {
      const rank = arrays.sketches.length / words.length, code = (word, axis) => arrays.sketches[word * rank + axis] - estimates.zero;
      const [first, ...later] = range(rank).map((axis) => code(id, axis) * code(other, axis));
      return sum([onPage, first, sum(later), 1].map((term, at) => term * estimates.coefficients[at]));
    },

    senses(id) {
      const clauses = heaviestFirst(row(id).values());
      return range(arrays.senseCounts[id]).map((number) => {
        const at = senseStarts[id] + number, ids = [...senseWords.subarray(wordStarts[at], wordStarts[at + 1])];
        return { ids, percent: arrays.sensePercents[at], isFaint: arrays.faint[at], clauses: clauses.filter(({ sense }) => sense === number) };
      });
    },
  };
}
