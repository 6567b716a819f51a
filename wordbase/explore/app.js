// Reads the data, and shows the view that the address names.
//
// `openModel(metadata, arrays, wordLink)` gives a model's own part of each view:
//   introduction     a sentence on what the model is
//   word(id)         `{ parts, neighbours }`, where each neighbour is `[id, similarity]`
//   pair(id, other)  the parts of a comparison
//   clause(number)   `{ name, parts, near }`, or nothing if there is no such clause

function unpack(name) {
  const text = atob(byId(`data-${name}`).textContent), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

// An array is stored as the first byte of every number, then the second, and so on.
async function readArray(name, { type }) {
  const Numbers = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array }[type];
  const planes = new Uint8Array(await unpack(name).arrayBuffer()), bytes = new Uint8Array(planes.length);
  const width = Numbers.BYTES_PER_ELEMENT, count = planes.length / width;
  for (let plane = 0; plane < width; plane++) {
    for (let at = 0; at < count; at++) bytes[at * width + plane] = planes[plane * count + at];
  }
  return new Numbers(bytes.buffer);
}

function openViews(metadata, arrays) {
  const { words, counts, otherWords, allWords } = metadata, spelling = openSpelling(words);
  const wordLink = (id) => (id < words.length ? link({ word: words[id] }, words[id]) : element("span", {}, otherWords[id - words.length]));
  const model = openModel(metadata, arrays, wordLink);
  const cut = allWords > words.length ? note(`The page has the most frequent ${counted(words.length)} of the model's ${counted(allWords)} words.`) : [];

  function home() {
    const first = Math.min(300, words.length >> 3), step = Math.ceil(Math.min(words.length, 3000) / 30);
    const shown = range(Math.min(words.length, 3000)).slice(first).filter((_, at) => at % step === 0);
    return { parts: [title("Search for a word, or pick one"), paragraph(model.introduction), cut, chips(shown.map(wordLink))] };
  }

  // Each suggestion replaces only the word that is missing.
  function unknown(place, field) {
    const text = place[field], pair = text.split(/[\s,]+/), meant = spelling.suggest(text);
    const isPair = pair.length === 2 && pair.every((each) => spelling.find(each) !== undefined);
    const offered = meant.length ? [heading("Did you mean"), chips(meant.map((word) => link({ ...place, [field]: word }, word)))] : [];
    const advice = isPair ? paragraph("These are two words. ", link({ word: pair[0], other: pair[1] }, `Compare ${pair[0]} with ${pair[1]}`), ".")
      : meant.length ? [] : paragraph("No word here is spelt like it. Search for one word or phrase, or ", link({}, "pick one"), ".");
    const name = `“${text}” is not on this page`;
    return { name, parts: [title(name), advice, offered, cut] };
  }

  function one(id) {
    const word = words[id], { parts, neighbours } = model.word(id);
    const why = (other, similarity) => Object.assign(link({ word, other: words[other] }, `${similarity.toFixed(2)} why?`),
      { className: "why", ariaLabel: `${similarity.toFixed(2)} why? Compare ${word} with ${words[other]}` });
    const listed = Object.assign(chips(neighbours.map(([other, similarity]) => [wordLink(other), why(other, similarity)])), { id: "neighbours" });
    const top = [title(word), note(`Seen ${counted(counts[id])} times in the text that the model learned from.`)];
    const similar = [heading("Most similar words"), note("The higher the number, the more alike the two are used."), listed];
    return { name: word, parts: [top, similar, parts], chosen: [id], near: neighbours.map(([other]) => other) };
  }

  function two(id, other) {
    const parts = [title(wordLink(id), " and ", wordLink(other)), model.pair(id, other)];
    return { name: `${words[id]} and ${words[other]}`, parts, chosen: [id, other] };
  }

  function clause(text) {
    const name = `There is no clause ${text}`;
    return (/^\d+$/.test(text) && model.clause?.(Number(text))) || { name, parts: [title(name), paragraph(link({}, "Search for a word"), " to see its reasons.")] };
  }

  function viewOf(place) {
    if (place.clause) return clause(place.clause);
    const fields = ["word", "other"].filter((field) => place[field]);
    const missing = fields.find((field) => spelling.find(place[field]) === undefined);
    return missing ? unknown(place, missing) : [home, one, two][fields.length](...fields.map((field) => spelling.find(place[field])));
  }

  return { viewOf, spelling };
}

async function start() {
  const metadata = await unpack("metadata").json(), { words } = metadata;
  const read = async ([name, described]) => [name, await readArray(name, described)];
  const arrays = Object.fromEntries(await Promise.all(Object.entries(metadata.arrays).map(read)));
  const { viewOf, spelling } = openViews(metadata, arrays), whole = `${metadata.kind}: ${counted(words.length)} words`;
  const mark = openMap(byId("map"), words, arrays.positions, (id) => go(address({ word: words[id] })));
  // Each step of the history keeps its view as it was left, with its opened rows and its map.
  const visits = new Map(), session = Math.random();
  let current;

  function route() {
    if (current) Object.assign(current, { camera: byId("map").camera, scrolled: scrollY });
    const place = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].map(([name, text]) => [name, text.trim()]));
    if (!visits.has(history.state)) {
      const view = viewOf(place), key = `${session} ${visits.size}`;
      visits.set(key, { ...view, content: element("div", {}, view.parts) });
      history.replaceState(key, "");
    }
    const hadFocus = byId("view").contains(document.activeElement);
    current = visits.get(history.state);
    byId("view").replaceChildren(current.content);
    if (hadFocus) byId("view").focus({ preventScroll: true });
    if (!isEdited) for (const field of ["word", "other"]) byId(field).value = place[field] ?? "";
    byId("status").textContent = document.title = current.name ? `${current.name} – ${metadata.kind}` : whole;
    mark(current.chosen ?? [], current.near ?? [], current.camera);
    scrollTo(0, current.scrolled ?? 0);
  }

  byId("title").textContent = whole;
  byId("search").addEventListener("input", ({ target }) =>
    byId("suggestions").replaceChildren(...spelling.starting(target.value).map((value) => element("option", { value }))));
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => {
    isEdited = false;
    route();
  });
  route();
}

start().catch((error) => (byId("view").textContent = `This page could not be opened: ${error}`));
