// FIRE's part of the page. It follows fields.py and senses.py, and tests hold it to their answers.

function openModel({ words, level, bound, dim, senses: rule, arrays: described }, { u, v, b, w, bias, x, m, offset, scale }) {
  const layers = described.b.shape[1], count = described.x.shape[1];
  const points = bound ? x.map((value) => bound * Math.tanh(value / bound)) : x;
  const mass = (point) => (m ? Math.abs(m[point]) : 1);
  const h = new Float64Array(layers), slopes = new Float64Array(layers * dim), inner = new Float64Array(dim);
  const tanh = (value) => 1 - 2 / (Math.exp(2 * value) + 1); // Quicker than Math.tanh.

  function dot(first, i, second, j) {
    let sum = 0;
    for (let axis = 0; axis < dim; axis++) sum += first[i * dim + axis] * second[j * dim + axis];
    return sum;
  }

  function planar(id, from, point) {
    let sum = 0;
    for (let layer = 0, own = id * layers; layer < layers; layer++, own++) {
      let p = dot(v, own, from, point) + b[own];
      for (let axis = 0; axis < dim; axis++) inner[axis] = v[own * dim + axis];
      for (let earlier = 0; earlier < layer; earlier++) {
        const coupling = dot(v, own, u, id * layers + earlier);
        p += coupling * h[earlier];
        for (let axis = 0; axis < dim; axis++) inner[axis] += coupling * slopes[earlier * dim + axis];
      }
      h[layer] = tanh(p);
      for (let axis = 0; axis < dim; axis++) slopes[layer * dim + axis] = (1 - h[layer] * h[layer]) * inner[axis];
      sum += dot(u, own, slopes, layer);
    }
    return level + (sum * (level || 1)) / dim;
  }

  function perceptron(id, from, point) {
    let sum = bias[id];
    for (let own = id * layers; own < (id + 1) * layers; own++) sum += w[own] / (1 + Math.exp(-dot(v, own, from, point) - b[own]));
    return sum;
  }

  const field = u ? planar : perceptron;

  function integral(id, other) {
    let sum = 0;
    for (let point = other * count; point < (other + 1) * count; point++) sum += mass(point) * field(id, points, point);
    return sum;
  }

  const similarity = (i, j) => (integral(i, j) + integral(j, i) - (offset[i] + offset[j]) / 2) / Math.sqrt(scale[i] * scale[j]);

  function senses(id, scores) {
    const most = Math.floor(Math.min(Math.max(rule.share * words.length, rule.fewest), rule.most));
    const near = ranked(scores).filter((other) => other !== id).slice(0, most);
    const least = (rule.apart * near.reduce((sum, other) => sum + scores[other], 0)) / near.length;
    const mutual = near.map(() => new Float64Array(near.length)), groups = near.map((_, at) => [at]);
    for (let i = 0; i < near.length; i++) for (let j = 0; j < i; j++) mutual[i][j] = mutual[j][i] = similarity(near[i], near[j]);
    const open = range(near.length);
    for (;;) {
      let best = least, kept = -1, joined = -1;
      for (let i = 0; i < open.length; i++) {
        const row = mutual[open[i]];
        for (let j = i + 1; j < open.length; j++) if (row[open[j]] >= best) [best, kept, joined] = [row[open[j]], open[i], open[j]];
      }
      if (kept < 0) break;
      const share = groups[joined].length / (groups[kept].length + groups[joined].length);
      for (const at of open) mutual[at][kept] = mutual[kept][at] += share * (mutual[joined][at] - mutual[kept][at]);
      groups[kept].push(...groups[joined]);
      open.splice(open.indexOf(joined), 1);
    }
    const found = open.map((at) => groups[at].sort((i, j) => i - j).map((member) => near[member]));
    const smallest = Math.min(Math.max(rule.smallest * near.length, 2), Math.max(...found.map((group) => group.length)));
    return found.filter((group) => group.length >= smallest);
  }

  const pointsOf = (id) => range(count).map((at) => id * count + at);

  // A word's field, with dots of [point, colour, radius].
  function picture(id, dots) {
    if (dim !== 2) return note(`A field in ${dim} dimensions cannot be drawn.`);
    const side = 140, size = 840, cell = size / side;
    const canvas = element("canvas", { width: size, height: size, className: "field" }), pen = canvas.getContext("2d");
    const reach = 0.5 + 1.1 * Math.max(...dots.flatMap(([point]) => [points[2 * point], points[2 * point + 1]].map(Math.abs)));
    const at = (step) => reach * ((2 * step + 1) / side - 1);
    const grid = Float32Array.from(range(2 * side * side), (index) => (index % 2 ? -at(Math.floor(index / 2 / side)) : at((index / 2) % side)));
    const values = Float64Array.from(range(side * side), (point) => field(id, grid, point)), sorted = values.toSorted();
    const median = sorted[sorted.length >> 1], spread = Math.max(median - sorted[0], sorted.at(-1) - median) || 1;
    values.forEach((value, point) => {
      pen.fillStyle = `hsl(${value > median ? 8 : 212} 65% ${98 - (45 * Math.abs(value - median)) / spread}%)`;
      pen.fillRect((point % side) * cell, Math.floor(point / side) * cell, cell, cell);
    });
    for (const [point, colour, radius] of dots) {
      Object.assign(pen, { fillStyle: colour, strokeStyle: "white", lineWidth: 2 }).beginPath();
      pen.arc((size / 2) * (1 + points[2 * point] / reach), (size / 2) * (1 - points[2 * point + 1] / reach), radius, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
    return canvas;
  }

  function measure(id) {
    const heaviest = Math.max(...pointsOf(id).map(mass)) || 1;
    return pointsOf(id).map((point) => [point, "black", 4 + (9 * mass(point)) / heaviest]);
  }

  return {
    scores: (id) => Float64Array.from(range(words.length), (other) => similarity(id, other)),

    word(id, scores) {
      const colours = ["#1b7837", "#762a83", "#8c510a", "#01665e", "#c51b7d", "#4d4d4d"], groups = senses(id, scores);
      const gain = (point) => mass(point) * field(id, points, point);
      const meeting = (other) => pointsOf(other).sort((i, j) => gain(j) - gain(i))[0];
      const dots = groups.flatMap((group, at) => group.slice(0, 40).map((other) => [meeting(other), colours[at % colours.length], 6]));
      const listed = groups.map((group, at) =>
        element("p", { className: "sense" }, element("span", { style: `color: ${colours[at % colours.length]}` }, "● "),
          group.slice(0, 10).map((other, rank) => [rank ? ", " : "", link({ word: words[other] }, words[other])])));
      const key = note("Red is high and blue is low. Black dots are its own locations, and coloured ones are where each sense's words gain most.");
      return [heading("Senses"), listed, heading("Field"), key, picture(id, [...dots, ...measure(id)])];
    },

    pair: (id, other) =>
      [[id, other], [other, id]].map(([i, j]) => [
        heading(`The field of ${words[i]}, at the locations of ${words[j]}: ${integral(i, j).toFixed(3)}`),
        picture(i, measure(j)),
      ]),
  };
}
