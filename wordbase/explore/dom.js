// Builds the page's parts. Strings only ever become text nodes.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity));
  return made;
}

const byId = (id) => document.getElementById(id);
const range = (count) => Array.from({ length: count }, (_, at) => at);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const counted = (number) => number.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const joined = (items, between) => items.map((item, at) => (at ? [between, item] : item));

// The positions of the positive values, highest first.
const ranked = (values) => range(values.length).filter((at) => values[at] > 0).sort((a, b) => values[b] - values[a]);

const address = (place) => "#" + new URLSearchParams(place);
const link = (place, text) => element("a", { href: address(place) }, text);
const title = (...parts) => element("h2", {}, parts);
const heading = (text) => element("h3", {}, text);
const paragraph = (...parts) => element("p", {}, parts);
const note = (...parts) => element("p", { className: "note" }, parts);
const chips = (items) => element("ul", { className: "chips" }, items.map((item) => element("li", {}, item)));
const help = (question, ...answers) => element("details", {}, element("summary", {}, question), answers.map((each) => paragraph(each)));

// A list with a bar before each entry. `describe(item)` gives `{ figure, share, text }`, where the
// share is the bar's length. `rest(items)` describes one last row for those that are not shown.
function bars(items, describe, { first = 10, rest } = {}) {
  const STEP = 50, list = element("ol", { className: "rows" });
  const more = element("button", { className: "more", onclick: showMore });
  let shown = Math.min(first, items.length);

  function row({ figure, share, text }) {
    const bar = element("span", { className: "bar" }, figure);
    bar.style.setProperty("--share", percent(Math.min(Math.abs(share) || 0, 1)));
    return element("li", { tabIndex: -1 }, bar, element("div", {}, text));
  }

  function draw() {
    const last = rest?.(items.slice(shown)), left = items.length - shown;
    list.replaceChildren(...[...items.slice(0, shown).map(describe), ...(last ? [last] : [])].map(row));
    more.textContent = left > STEP ? `Show ${STEP} more, of ${counted(left)}` : `Show ${left} more`;
    more.hidden = !left;
  }

  function showMore() {
    const before = shown;
    shown = Math.min(shown + STEP, items.length);
    draw();
    list.children[before].focus();
  }

  draw();
  return [list, more];
}
