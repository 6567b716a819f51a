// FIRE's views of a word and of a pair.

function openModel(metadata, arrays) {
  const { words, dim, corner, side, regions } = metadata, { homes } = arrays;
  const fire = openFields(metadata, arrays), read = openReadings(metadata, fire);
  const SENSE_COLOURS = ["#1b7837", "#762a83", "#08519c", "#8c510a", "#c51b7d", "#01665e"], RED = [215, 48, 31], BLUE = [33, 102, 172];
  const listed = (ids) => ids.map((id, rank) => [rank ? ", " : "", link({ word: words[id] }, words[id])]);

  // The map in grey, with fields of [word, colour] and marks of [point, colour, text].
  function picture(fields, marks) {
    if (dim !== 2) return note(`A field in ${dim} dimensions cannot be drawn.`);
    const cells = 210, size = 840, cell = size / cells;
    const canvas = element("canvas", { width: size, height: size, className: "field" }), pen = canvas.getContext("2d");
    const pixel = (from, at) => [(size * (from[2 * at] - corner[0])) / side, size * (1 - (from[2 * at + 1] - corner[1]) / side)];
    const dot = Math.min(Math.max(200 / Math.sqrt(words.length), 2), 6);
    pen.fillStyle = "#d0d0d0";
    for (const id of words.keys()) pen.fillRect(...pixel(homes, id), dot, dot);
    const along = (step, axis) => corner[axis] + (side * (step + 0.5)) / cells;
    const grid = Float32Array.from(range(cells * cells).flatMap((at) => [along(at % cells, 0), along(cells - 1 - Math.floor(at / cells), 1)]));
    for (const [id, colour] of fields) {
      const values = range(cells * cells).map((point) => fire.field(id, grid, point)), peak = values.reduce((p, q) => Math.max(p, q), 1e-9);
      values.forEach((value, point) => {
        if (value < 0.03 * peak) return;
        pen.fillStyle = `rgb(${colour.join(" ")} / ${(0.85 * value) / peak})`;
        pen.fillRect((point % cells) * cell, Math.floor(point / cells) * cell, cell, cell);
      });
    }
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", font: "italic 16px sans-serif", fillStyle: "#555" });
    for (const id of regions) pen.fillText(words[id], ...pixel(homes, id));
    Object.assign(pen, { font: "bold 15px sans-serif", strokeStyle: "white", lineWidth: 2 });
    for (const [point, colour, text] of marks.toReversed()) {
      Object.assign(pen, { fillStyle: colour }).beginPath();
      pen.arc(...pixel(fire.points, point), 11, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
      Object.assign(pen, { fillStyle: "white" }).fillText(text, ...pixel(fire.points, point));
    }
    return canvas;
  }

  return {
    scores: (id) => Float64Array.from(range(words.length), (other) => fire.similarity(id, other)),

    word(id, scores) {
      const senses = read.senses(id, scores), colour = (at) => SENSE_COLOURS[at % SENSE_COLOURS.length];
      const lines = senses.map(({ ids, weight }, at) =>
        element("p", { className: "sense" }, element("b", { style: `color: ${colour(at)}` }, `${at + 1}. `), listed(ids.slice(0, 10)), ` (${Math.round(100 * weight)}%)`));
      const marks = senses.flatMap(({ locations }, at) => locations.map((point) => [point, colour(at), at + 1]));
      const key = note("Grey dots are words. Red is where this word's field is high, and the numbers are where its senses lie.");
      return [heading("Senses"), lines, heading("Field"), key, picture([[id, RED]], marks)];
    },

    pair(id, other) {
      const places = read.places(id, other), rest = fire.similarity(id, other) - sum(places.map(({ adds }) => adds));
      const rows = [...places.map(({ adds, ids }, at) => [adds.toFixed(3), [`${at + 1}. `, listed(ids)]]), [rest.toFixed(3), "(elsewhere)"]];
      return [
        heading("Where they meet"),
        note("At each place, one word's field is high at a location of the other. The rows add up to the similarity."),
        table(["adds", "place"], rows, (cells) => cells, rows.length),
        note(`Blue is the field of ${words[id]}, and red that of ${words[other]}.`),
        picture([[id, BLUE], [other, RED]], places.slice(0, 9).map(({ point }, at) => [point, "black", at + 1])),
      ];
    },
  };
}
