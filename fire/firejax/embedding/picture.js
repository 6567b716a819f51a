// A picture of some words' fields on FIRE's map, with its key.

// A field is `{ id, colour }`, with the colour as red, green and blue. A mark is `{ spot, colour, text }`.
function picture({ words, dim, corner, side, regions }, homes, fire, fields, marks, marksMean) {
  if (dim !== 2) return note(`A field in ${dim} dimensions cannot be drawn.`);
  const CELLS = 210, SIZE = 840, cell = SIZE / CELLS, names = fields.map(({ id }) => words[id]).join(" and ");
  const canvas = element("canvas", { width: SIZE, height: SIZE, className: "field", role: "img", ariaLabel: `The field of ${names} on the map` });
  const pen = canvas.getContext("2d"), large = innerWidth < 600 ? 1.5 : 1;
  const pixel = ([x, y]) => [(SIZE * (x - corner[0])) / side, SIZE * (1 - (y - corner[1]) / side)];
  const home = (id) => pixel(homes.subarray(2 * id, 2 * id + 2));

  const dot = Math.min(Math.max(200 / Math.sqrt(words.length), 2), 6);
  pen.fillStyle = "#d0d0d0";
  for (const id of words.keys()) pen.fillRect(...home(id), dot, dot);

  const along = (step, axis) => corner[axis] + (side * (step + 0.5)) / CELLS;
  const grid = Float32Array.from(range(CELLS * CELLS).flatMap((at) => [along(at % CELLS, 0), along(CELLS - 1 - Math.floor(at / CELLS), 1)]));
  for (const { id, colour } of fields) {
    const values = range(CELLS * CELLS).map((point) => fire.field(id, grid, point)), peak = values.reduce((p, q) => Math.max(p, q), 1e-9);
    values.forEach((value, point) => {
      if (value < 0.03 * peak) return;
      pen.fillStyle = `rgb(${colour.join(" ")} / ${(0.85 * value) / peak})`;
      pen.fillRect((point % CELLS) * cell, Math.floor(point / CELLS) * cell, cell, cell);
    });
  }

  Object.assign(pen, { textAlign: "center", textBaseline: "middle", font: `italic ${16 * large}px sans-serif`, fillStyle: "#555" });
  for (const id of regions.slice(0, regions.length / large ** 2)) pen.fillText(words[id], ...home(id));
  Object.assign(pen, { font: `bold ${15 * large}px sans-serif`, strokeStyle: "white", lineWidth: 2 });
  for (const { spot, colour, text } of marks.toReversed()) {
    Object.assign(pen, { fillStyle: colour }).beginPath();
    pen.arc(...pixel(spot), 11 * large, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    Object.assign(pen, { fillStyle: "white" }).fillText(text, ...pixel(spot));
  }

  const keyed = (colour, text) => note(element("span", { className: "key", style: `background: ${colour}` }), text);
  const key = [
    ...fields.map(({ id, colour }) => keyed(`rgb(${colour.join(" ")})`, `The field of ${words[id]}: the deeper the colour, the more it goes with the words there`)),
    keyed(marks[0]?.colour ?? "#444", marksMean),
    keyed("#d0d0d0", `Other words${regions.length ? ", a few of which name their regions" : ""}`),
  ];
  return [canvas, key];
}
