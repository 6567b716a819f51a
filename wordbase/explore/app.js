// Reads the data, and shows the view that the address names.
//
// `openModel(metadata, arrays)` gives `scores(id)`, a word's similarity to every word, and the parts of
// the views: `word(id, scores)`, `pair(id, other)` and, if it has clauses, `clause(number)`.

const NEIGHBOURS = 20;
const byId = (id) => document.getElementById(id);

function unpack(name) {
  const text = atob(byId(`data-${name}`).textContent), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

async function readArrays(metadata) {
  const types = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array };
  const read = async ([name, { type }]) => [name, new types[type](await unpack(name).arrayBuffer())];
  return Object.fromEntries(await Promise.all(Object.entries(metadata.arrays).map(read)));
}

async function start() {
  const metadata = await unpack("metadata").json(), arrays = await readArrays(metadata), { words } = metadata;
  const model = openModel(metadata, arrays), ids = new Map(words.map((word, id) => [word, id]));
  const mark = openMap(byId("map"), words, arrays.positions, (id) => (location.hash = address({ word: words[id] })));
  const normalized = (text) => text.trim().replace(/’|(?<=\p{L})[´`‘ʼ′](?=\p{L})/gu, "'").normalize("NFKC");
  const find = (text) => ids.get(text) ?? ids.get(normalized(text)) ?? ids.get(normalized(text).toLowerCase())
    ?? ids.get(normalized(text).replaceAll("İ", "I").toLowerCase());
  const starting = (text) => words.filter((word) => word.toLowerCase().startsWith(text)).slice(0, 12);
  const wordChips = (some) => chips(some.map((word) => link({ word }, word)));
  const title = (text) => element("h2", {}, text);

  function home() {
    const first = Math.min(300, words.length >> 3), step = Math.ceil(Math.min(words.length, 3000) / 30);
    const shown = words.slice(first, 3000).filter((_, at) => at % step === 0);
    const cut = metadata.allWords > words.length ? note(`These are the most frequent of the model's ${metadata.allWords.toLocaleString("en")} words.`) : [];
    return { parts: [title("Search for a word, or pick one"), cut, wordChips(shown)] };
  }

  function unknown(text) {
    let stem = normalized(text).toLowerCase();
    while (stem && !starting(stem).length) stem = stem.slice(0, -1);
    return { parts: [title(`“${text}” is not on this page`), heading("Words that start alike"), wordChips(starting(stem))] };
  }

  function one(id) {
    const word = words[id], scores = model.scores(id);
    const near = ranked(scores).filter((other) => other !== id).slice(0, NEIGHBOURS);
    const why = (other) => element("small", { title: "Why?" }, link({ word, other: words[other] }, scores[other].toFixed(2)));
    const listed = chips(near.map((other) => [link({ word: words[other] }, words[other]), " ", why(other)]));
    const parts = [title(word), note(`Seen ${metadata.counts[id].toLocaleString("en")} times.`), heading("Neighbours"), note("Click a score to see why."), listed];
    return { parts: [parts, model.word(id, scores)], chosen: [id], near };
  }

  function two(id, other) {
    const [first, second] = [id, other].map((each) => link({ word: words[each] }, words[each]));
    const similarity = element("p", {}, "Similarity ", element("b", { id: "similarity" }, model.scores(id)[other].toFixed(3)));
    return { parts: [title([first, " and ", second]), similarity, model.pair(id, other)], chosen: [id, other] };
  }

  function route() {
    const place = new URLSearchParams(location.hash.slice(1));
    const named = ["word", "other"].map((name) => (byId(name).value = place.get(name) ?? "")).filter(Boolean);
    const missing = named.find((text) => find(text) === undefined), clause = place.get("clause");
    const view = metadata.clauses?.[Number(clause ?? NaN)] ? model.clause(Number(clause))
      : missing ? unknown(missing)
      : [home, one, two][named.length](...named.map(find));
    byId("view").replaceChildren(...view.parts.flat(Infinity));
    mark(view.chosen ?? [], view.near ?? []);
    scrollTo(0, 0);
  }

  document.title = byId("title").textContent = `${metadata.kind}: ${words.length.toLocaleString("en")} words`;
  byId("search").oninput = ({ target }) =>
    byId("suggestions").replaceChildren(...starting(normalized(target.value).toLowerCase()).map((value) => element("option", { value })));
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    location.hash = address({ word: byId("word").value, other: byId("other").value });
  };
  addEventListener("hashchange", route);
  route();
}

start().catch((error) => (byId("view").textContent = `This page could not be opened: ${error}`));
