// FIRE's views of a word and of a pair.

function openModel(metadata, arrays, wordLink) {
  const { words } = metadata, fire = openFields(metadata, arrays), read = openReadings(metadata, fire);
  const SENSE_COLOURS = ["#1b7837", "#762a83", "#08519c", "#8c510a", "#c51b7d", "#01665e"], RED = [215, 48, 31], BLUE = [33, 102, 172];
  const draw = (...parts) => picture(metadata, arrays.homes, fire, ...parts);
  const scoresOf = (id) => Float64Array.from(words, (_, other) => fire.similarity(id, other));
  const nearest = (id, scores) => ranked(scores).filter((other) => other !== id).slice(0, metadata.neighbours);

  const fieldHelp = () => help("What are fields and locations?",
    "All words share one map. Each word has a few locations on it, and a field, which is high in the regions that the word goes with.",
    "Two words are similar when each one's field is high at the other's locations.",
    fire.isRadial ? "Those heights are scaled so that every word's similarity to itself is 1."
      : "Those heights are scaled by how much each word's scores vary, and what it scores with an ordinary word is taken away.");

  function word(id) {
    const scores = scoresOf(id), senses = read.senses(id, scores), colour = (at) => SENSE_COLOURS[at % SENSE_COLOURS.length];
    const cards = senses.map(({ ids, weight }, at) => element("div", { className: "sense", style: `--colour: ${colour(at)}` },
      note(`Sense ${at + 1}, with ${percent(weight)} of its weight`), chips(ids.slice(0, 10).map(wordLink))));
    const marks = senses.flatMap(({ spots }, at) => spots.map((spot) => ({ spot, colour: colour(at), text: at + 1 })));
    const parts = [
      heading("Senses"), note("Each group is one meaning of the word, or one subject in which it is used."), cards,
      heading("On the map"), draw([{ id, colour: RED }], marks, "Its locations, each with the number of its sense"), fieldHelp(),
    ];
    return { parts, neighbours: nearest(id, scores).map((other) => [other, scores[other]]) };
  }

  function pair(id, other) {
    const places = read.places(id, other), similarity = fire.similarity(id, other), baseline = fire.baseline(id, other);
    const rows = [
      ...places.map(({ adds, ids }, at) => [adds, [`${at + 1}. `, joined(ids.map(wordLink), ", ")]]),
      [similarity - baseline - sum(places.map(({ adds }) => adds)), "Everywhere else together"],
      ...(fire.isRadial ? [] : [[baseline, "Less what each scores with an ordinary word"]]),
    ];
    const largest = Math.max(...rows.map(([adds]) => Math.abs(adds))), rank = nearest(id, scoresOf(id)).indexOf(other) + 1;
    const scale = fire.isRadial ? "on a scale from 0, for nothing in common, to about 1, for the same use" : "where 0 is an ordinary pair of words, and higher is more alike";
    const standing = id === other ? "" : `“${words[other]}” is ${rank ? `number ${rank}` : "not"} among the words most like “${words[id]}”.`;
    const main = places[0]?.adds > 0 && places[0].ids.length ? ` They meet above all around ${places[0].ids.slice(0, 3).map((at) => `“${words[at]}”`).join(", ")}.` : "";
    const marks = places.slice(0, 9).map(({ point }, at) => ({ spot: fire.spot(point), colour: "#444", text: at + 1 }));
    return [
      paragraph("Their similarity is ", element("b", { id: "similarity" }, similarity.toFixed(3)), `, ${scale}. ${standing}${main}`),
      heading("Where they meet"),
      note(`Each row is a place on the map, named by the words there. Its number is what it adds, already scaled, so the rows add up to ${similarity.toFixed(3)}.`),
      element("div", { id: "shares" }, bars(rows, ([adds, text]) => ({ figure: adds.toFixed(3), share: adds / largest, text }), { first: rows.length })),
      draw([{ id, colour: BLUE }, { id: other, colour: RED }], marks, "The places where they meet, numbered as above"),
      fieldHelp(),
    ];
  }

  return { introduction: "This model puts all words on one map. A word can lie in several places, one for each of its senses.", word, pair };
}
