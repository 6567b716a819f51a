// The Tsetlin Machine's views of a word, a pair and a clause.

function openModel(metadata, arrays, wordLink) {
  const { words, clauses, rates, quotes, isWhole } = metadata, table = openWeights(metadata, arrays);
  const SIDES = { after: "right after", before: "right before" };
  const literalsOf = (number) => clauses[number][0];
  const isSeen = (seen, at) => seen === undefined || (at < 32 && (seen >>> at) & 1);
  const seenWords = ({ number, seen }) => literalsOf(number).filter((_, at) => isSeen(seen, at));
  const shownWeight = ({ weight, inferred }) => `${inferred ? "~" : ""}${weight}`;

  function spelt(number, some = literalsOf(number)) {
    const [, operator, side] = clauses[number];
    return `${side ? `${side}: ` : ""}${some.join(` ${operator} `) || "(always true)"}`;
  }

  // A link to a clause, in which the words that were not seen are folded behind a button.
  function clauseLink(entry) {
    const { number } = entry, shown = seenWords(entry), others = literalsOf(number).filter((word) => !shown.includes(word));
    if (!shown.length && others.length) return [link({ clause: number }, spelt(number)), note("None of these was seen near it more than by chance.")];
    const folded = element("span", { className: "note", hidden: true }, ` Seldom or never near it: ${others.join(", ")}`);
    const button = element("button", { className: "fold", ariaExpanded: "false" }, `${others.length} more`);
    button.onclick = () => (button.ariaExpanded = String(!(folded.hidden = !folded.hidden)));
    return [link({ clause: number }, spelt(number, shown)), others.length ? [" ", button, folded] : []];
  }

  const weightBars = (entries, heaviest, textOf, first) =>
    bars(entries, (entry) => ({ figure: shownWeight(entry), share: entry.weight / heaviest, text: textOf(entry) }), { first });

  const clauseHelp = () => help("What are clauses and weights?",
    clauses[0]?.[1] === "AND" ? "A clause is a group of words. It is true of a passage that has all of them."
      : "A clause is a group of words that can replace each other. It is true of a passage that has any of them. “after:” means that the word comes right after one of them, and “before:” right before.",
    "A word's weight on a clause says how strongly that clause points to the word. The model knows a word only by these weights.",
    ...(arrays.seen ? ["Only the clause's words that were seen near the word are shown. The button beside them has the others."] : []),
    ...(arrays.inferred.some(Boolean) ? ["~ marks a weight that was inferred mostly from similar words, and not from the word's own text."] : []));

  function senses(id, heaviest) {
    const all = table.senses(id), faint = all.filter(({ isFaint }) => isFaint);
    const card = ({ ids, percent, clauses: own }) => element("div", { className: "sense" },
      chips(ids.map(wordLink)),
      element("details", {}, element("summary", {}, `${percent}% of its weight, from clauses such as ${spelt(own[0].number, seenWords(own[0]).length ? seenWords(own[0]).slice(0, 3) : undefined)}`),
        weightBars(own, heaviest, clauseLink)));
    const others = element("details", {}, element("summary", {}, `${faint.length} faint ${faint.length > 1 ? "groups" : "group"}, which may be noise`), faint.map(card));
    const about = note("Each group is one meaning of the word, or one subject in which it is used.");
    return all.length ? [heading("Senses"), about, all.filter(({ isFaint }) => !isFaint).map(card), faint.length ? others : []] : [];
  }

  function evidence(id) {
    if (!quotes) return note(NO_QUOTES);
    const [quote, number] = metadata.wordQuotes[id];
    return quote < 0 ? [] : [heading("In the text"), quotation(quotes[quote], [words[id], ...literalsOf(number)])];
  }

  // With some weights left out, only a pair of neighbours has a known similarity. Any other is estimated.
  function similarity(id, other, onPage) {
    const lists = [table.neighbours(id), table.neighbours(other)], rank = lists[0].findIndex(([each]) => each === other) + 1;
    const listed = lists[0][rank - 1] ?? lists[1].find(([each]) => each === id);
    const exact = isWhole ? onPage : id === other ? 1 : listed?.[1];
    const estimate = Math.min(table.estimate(id, other, onPage), ...lists.map((list) => list.at(-1)?.[1] ?? 0));
    return { total: exact ?? Math.max(Number(estimate.toFixed(2)), onPage), isExact: exact !== undefined, rank };
  }

  function pair(id, other) {
    const rows = [table.row(id), table.row(other)], [first, second] = [words[id], words[other]];
    const shared = [...rows[0].values()].filter(({ number }) => rows[1].has(number)).map((ours) => {
      const theirs = rows[1].get(ours.number), seen = ours.seen === undefined ? undefined : ours.seen | theirs.seen;
      return { number: ours.number, seen, ours, theirs, adds: sum([...ours.units].map(([column, unit]) => unit * (theirs.units.get(column) ?? 0))) };
    }).filter(({ adds }) => adds).sort((a, b) => b.adds - a.adds);
    const onPage = sum(shared.map(({ adds }) => adds)), { total, isExact, rank } = similarity(id, other, onPage);

    const about = isExact ? "" : "about ", figure = total.toFixed(isExact ? 3 : 2), { usual, error } = metadata.estimates;
    const standing = id === other ? "" : ` “${second}” is ${rank ? `number ${rank}` : "not"} among the words most like “${first}”.`;
    const hint = shared.map(({ number, ours, theirs }) => seenWords({ number, seen: ours.seen && ours.seen & theirs.seen })).find((some) => some.length);
    const reason = id !== other && total < 1.3 * usual ? " They have little in common." : hint ? ` Above all, both go with ${hint.slice(0, 3).map((word) => `“${word}”`).join(", ")}.` : "";
    const estimated = isExact ? [] : note(`This is an estimate, usually within ${error.toFixed(2)}, because the page has only each word's heaviest weights. `,
      "For the exact figure, use “tmjax explain”, or make the page with --all_weights.");

    const describe = (entry) => ({ figure: entry.adds.toFixed(3), share: entry.adds / largest,
      text: [clauseLink(entry), note(`Weights: ${shownWeight(entry.ours)} for ${first}, ${shownWeight(entry.theirs)} for ${second}`)] });
    function rest(left) {
      const adds = Math.max(total - onPage, 0) + sum(left.map((entry) => entry.adds));
      return (left.length || adds >= 0.0005) && { figure: adds.toFixed(isExact ? 3 : 2), share: adds / largest, text: `All their other shared clauses together${isExact ? "" : ", estimated"}` };
    }
    const largest = Math.max(shared[0]?.adds ?? 0, total - sum(shared.slice(0, 8).map(({ adds }) => adds)));

    function apart(side) {
      const [own, opposite] = side ? [other, id] : [id, other], theirs = rows[1 - side];
      const lead = ({ number, weight }) => weight * arrays.scales[own] - (theirs.get(number)?.weight ?? 0) * arrays.scales[opposite];
      const entries = [...rows[side].values()].filter((entry) => lead(entry) > 0).sort((a, b) => lead(b) - lead(a));
      const against = ({ number }) => (theirs.has(number) ? shownWeight(theirs.get(number)) : isWhole ? "none" : "little or none");
      const textOf = (entry) => [clauseLink(entry), note(`${words[opposite]} has ${against(entry)}`)];
      const heaviest = Math.max(...entries.map(({ weight }) => weight));
      return entries.length ? [heading(`What sets ${words[own]} apart`), note(`Its weights where they most exceed those of ${words[opposite]}.`), weightBars(entries, heaviest, textOf, 4)] : [];
    }

    return [
      paragraph(`Their similarity is ${about}`, element("b", { id: "similarity" }, figure), `. Two words at random have about ${usual.toFixed(2)}, and a word with itself has 1.${standing}${reason}`),
      estimated,
      heading("What they share"),
      note(`Each row is what one clause adds to the similarity, so the rows add up to ${about}${figure}.`),
      element("div", { id: "shares" }, bars(shared, describe, { first: 8, rest })),
      apart(0), apart(1), clauseHelp(),
    ];
  }

  function clause(number) {
    if (!clauses[number]) return undefined;
    const [literals, operator, side] = clauses[number], voters = table.voters(number), name = spelt(number);
    const which = literals.length === 1 ? "this word" : `${operator === "AND" ? "all" : "any"} of these words`;
    const meaning = side ? `This clause points to words that come ${SIDES[side]} ${which}.` : `This clause is true of a passage that has ${which}.`;
    const rate = rates[number] === null ? "" : ` It is true of ${(100 * rates[number]).toPrecision(2) / 1}% of the passages that the model learned from.`;
    function textOf({ id, seen }) {
      const near = seenWords({ number, seen });
      return [wordLink(id), seen !== undefined && literals.length > 1 && near.length ? note(`Seen near ${near.join(", ")}`) : []];
    }
    const quoted = quotes ? metadata.clauseQuotes[number].map((at) => quotation(quotes[at], literals)) : [note(NO_QUOTES)];
    const parts = [
      title(name), paragraph(meaning, rate),
      heading("In the text"), quoted.length ? quoted : note("No sentence of the corpus that was given makes it true."),
      heading("Words that it points to"), note("Each number is that word's weight on the clause."),
      weightBars(voters, voters[0]?.weight, textOf, 12), clauseHelp(),
    ];
    return { name, parts, near: voters.slice(0, metadata.neighbours).map(({ id }) => id) };
  }

  return {
    introduction: "This model knows each word by the words that it is used near. Every similarity comes with its reasons.",
    pair,
    clause,

    word(id) {
      const own = table.clauses(id), heaviest = own[0]?.weight, total = arrays.allSizes[id];
      const cut = arrays.sizes[id] < total ? ` The page has the heaviest of its ${counted(total)} weights.` : "";
      const about = note(`These clauses point to ${words[id]}. Each number is a weight, and the higher it is the stronger.${cut}`);
      const listed = element("div", { id: "clauses" }, weightBars(own, heaviest, clauseLink, 10));
      return { neighbours: table.neighbours(id), parts: [senses(id, heaviest), heading("What it is used near"), about, listed, clauseHelp(), evidence(id)] };
    },
  };
}
