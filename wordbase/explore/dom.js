// Builds the page's parts. Strings only ever become text nodes.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity));
  return made;
}

const address = (place) => "#" + new URLSearchParams(place);
const link = (place, text) => element("a", { href: address(place) }, text);
const heading = (text) => element("h3", {}, text);
const note = (text) => element("p", { className: "note" }, text);
const chips = (items) => element("div", { className: "chips" }, items.map((item) => element("span", {}, item)));
const range = (count) => Array.from({ length: count }, (_, at) => at);

// Shows the first rows, and more at each press of a button.
function table(headings, items, cellsOf, shown = 10) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  const body = element("table", {}, row("th", headings));
  const more = element("button", { onclick: () => show(50) });
  function show(count) {
    const done = body.children.length - 1;
    body.append(...items.slice(done, done + count).map((item) => row("td", cellsOf(item))));
    more.textContent = `${(items.length - done - count).toLocaleString("en")} more`;
    more.hidden = done + count >= items.length;
  }
  show(shown);
  return [body, more];
}

// The positions of the positive values, highest first.
const ranked = (values) => range(values.length).filter((at) => values[at] > 0).sort((a, b) => values[b] - values[a]);
