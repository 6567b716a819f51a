// Fields, measures and similarity in the page. It follows fields.py and words.py.

function openFields({ level, bound, dim, leastWidth, arrays: described }, { c, a, r, u, v, b, w, bias, x, m, offset, scale }) {
  const layers = (described.a ?? described.b).shape[1], count = described.x.shape[1];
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

  const sharpness = r?.map((value) => 0.5 / (leastWidth + Math.exp(value)) ** 2);

  function radial(id, from, point) {
    let sum = 0;
    for (let own = id * layers; own < (id + 1) * layers; own++) {
      let square = 0;
      for (let axis = 0; axis < dim; axis++) square += (c[own * dim + axis] - from[point * dim + axis]) ** 2;
      sum += Math.abs(a[own]) / (1 + sharpness[own] * square) ** 2;
    }
    return sum;
  }

  // `field(id, from, point)` is a word's field at one of the points in the flat array `from`.
  const field = c ? radial : u ? planar : perceptron;

  function integral(id, other) {
    let sum = 0;
    for (let point = other * count; point < (other + 1) * count; point++) sum += mass(point) * field(id, points, point);
    return sum;
  }

  const sim = (i, j) => integral(i, j) + integral(j, i);
  return {
    points, mass, field, sim,
    isRadial: Boolean(c),
    spot: (point) => [...points.subarray(point * dim, (point + 1) * dim)],
    baseline: (i, j) => -(offset[i] + offset[j]) / 2 / Math.sqrt(scale[i] * scale[j]),
    pointsOf: (id) => range(count).map((at) => id * count + at),
    distance: (p, q) => Math.hypot(...range(dim).map((axis) => points[p * dim + axis] - points[q * dim + axis])),
    divisor: (i, j) => Math.sqrt(scale[i] * scale[j]),
    similarity: (i, j) => (sim(i, j) - (offset[i] + offset[j]) / 2) / Math.sqrt(scale[i] * scale[j]),
  };
}
