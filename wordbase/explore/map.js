// The map of all the words: what it draws, and which word is at a point.
//
// A camera is `{ centre, zoom }`. At a zoom of 1 the unit square fits the canvas.

function openMap(canvas, words, positions, choose) {
  const pen = canvas.getContext("2d"), WHOLE = { centre: [0.5, 0.5], zoom: 1 }, MARGIN = 50, LINE = 16;
  let camera = WHOLE, chosen = [], near = [], isDue = false;

  const size = () => [canvas.clientWidth, canvas.clientHeight];
  const unit = () => 0.92 * Math.min(...size());
  const colour = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);
  const position = (id) => [positions[2 * id], positions[2 * id + 1]];

  function projection() {
    const [width, height] = size(), scale = unit() * camera.zoom, [x, y] = camera.centre;
    return (id) => [(positions[2 * id] - x) * scale + width / 2, (positions[2 * id + 1] - y) * scale + height / 2];
  }

  // Frames the marked words, with room for their labels.
  function fitted() {
    const points = [...chosen, ...near].map(position);
    if (!points.length) return WHOLE;
    const [low, high] = [Math.min, Math.max].map((end) => [0, 1].map((axis) => end(...points.map((point) => point[axis]))));
    const zooms = size().map((side, axis) => (side - 2 * MARGIN) / (unit() * (high[axis] - low[axis])));
    return { centre: low.map((each, axis) => (each + high[axis]) / 2), zoom: Math.min(...zooms, Math.max(Math.sqrt(words.length) / 10, 1)) };
  }

  // The free place nearest to a dot, in up to that many rings around it.
  function place(id, [x, y], rings, gap) {
    const [width, height] = size(), length = pen.measureText(words[id]).width;
    const isFree = ({ left, top, right }) => left >= 0 && right <= width && top >= 0 && top + LINE <= height
      && !canvas.labels.some((other) => left - gap < other.right && other.left < right + gap && Math.abs(top - other.top) < LINE + gap);
    for (let ring = 0; ring < rings; ring++) {
      for (const turn of ring ? range(12) : [0, 6]) {
        const across = Math.cos((turn * Math.PI) / 6), down = Math.sin((turn * Math.PI) / 6), reach = 6 + 14 * ring;
        const left = x + reach * across + (length * (across - 1)) / 2, top = y + reach * down - LINE / 2;
        const label = { id, word: words[id], left, top, right: left + length, isApart: ring > 0 };
        if (isFree(label)) return label;
      }
    }
  }

  function draw() {
    isDue = false;
    const [width, height] = size(), project = projection();
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio, labels: [] });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const isInView = (id) => project(id).every((each, axis) => each >= 0 && each <= (axis ? height : width));
    const others = range(words.length).filter((id) => isInView(id) && !chosen.includes(id) && !near.includes(id));
    const common = others.length > 5000 ? 250 : 0; // The most frequent words say little of a region.
    const layers = [
      { ids: chosen.filter(isInView), dots: "chosen", text: "chosen", radius: 4.5, font: "bold 15px", rings: 20, gap: 3 },
      { ids: near.filter(isInView), dots: "link", text: "link", radius: 3, font: "13px", rings: 20, gap: 1 },
      { ids: others, named: others.slice(common, common + 600), dots: "dot", text: "quiet", radius: 1.2, font: "11px", rings: 1, gap: 12 },
    ];
    for (const { ids, dots, radius } of layers.toReversed()) {
      pen.fillStyle = colour(dots);
      for (const [x, y] of ids.map(project)) pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    }
    const halo = colour("card");
    for (const { ids, named = ids, text, font, rings, gap } of layers) {
      Object.assign(pen, { font: `${font} sans-serif`, fillStyle: colour(text), textBaseline: "middle", lineJoin: "round" });
      for (const id of named) {
        const dot = project(id), label = place(id, dot, rings, gap);
        if (!label) continue;
        canvas.labels.push(label);
        const middle = label.top + LINE / 2;
        if (label.isApart) {
          Object.assign(pen, { strokeStyle: pen.fillStyle, lineWidth: 0.5 }).beginPath();
          pen.moveTo(...dot);
          pen.lineTo(Math.min(Math.max(dot[0], label.left), label.right), middle);
          pen.stroke();
        }
        Object.assign(pen, { strokeStyle: halo, lineWidth: 3 }).strokeText(label.word, label.left, middle);
        pen.fillText(label.word, label.left, middle);
      }
    }
    if (canvas.matches(":focus-visible")) Object.assign(pen, { strokeStyle: colour("chosen"), lineWidth: 1 }).strokeRect(width / 2 - 8, height / 2 - 8, 16, 16);
  }

  function show(next = camera) {
    camera = canvas.camera = next;
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  // The word whose label is at a point, or else the nearest dot within reach.
  function wordAt([x, y], reach) {
    const label = canvas.labels.find(({ left, top, right }) => x >= left && x <= right && y >= top && y <= top + LINE);
    const project = projection(), distances = words.map((_, id) => Math.hypot(project(id)[0] - x, project(id)[1] - y));
    const nearest = distances.reduce((best, distance, id) => (distance < distances[best] ? id : best), 0);
    return label?.id ?? (distances[nearest] <= reach ? nearest : undefined);
  }

  steer(canvas, {
    move: (pixels) => show({ ...camera, centre: camera.centre.map((each, axis) => each - pixels[axis] / unit() / camera.zoom) }),
    zoom(factor, point = size().map((side) => side / 2)) {
      const zoom = Math.min(Math.max(camera.zoom * factor, 0.5), 300), shift = (1 / camera.zoom - 1 / zoom) / unit();
      show({ zoom, centre: camera.centre.map((each, axis) => each + (point[axis] - size()[axis] / 2) * shift) });
    },
    recentre: () => show(fitted()),
    whole: () => show(WHOLE),
    open(point, reach) {
      const id = wordAt(point, reach);
      if (id !== undefined) choose(id);
    },
  });
  canvas.onfocus = canvas.onblur = matchMedia("(prefers-color-scheme: dark)").onchange = () => show();
  new ResizeObserver(() => show()).observe(canvas);

  // Marks some words, and frames them unless a camera is given.
  return (main, others, kept) => {
    [chosen, near] = [main, others];
    show(kept ?? fitted());
  };
}
