// The map of all the words. Returns a function that marks some of them.

function openMap(canvas, words, positions, choose) {
  const pen = canvas.getContext("2d");
  let zoom = 1, centre = [0.5, 0.5], chosen = [], near = [], labels = [], pressed = null, isDue = false;

  const unit = () => 0.92 * zoom * Math.min(canvas.clientWidth, canvas.clientHeight);
  const fromMiddle = (event) => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];

  function draw() {
    isDue = false;
    const width = canvas.clientWidth, height = canvas.clientHeight, scale = unit();
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const x = (id) => (positions[2 * id] - centre[0]) * scale + width / 2;
    const y = (id) => (positions[2 * id + 1] - centre[1]) * scale + height / 2;
    const visible = range(words.length).filter((id) => x(id) > 0 && x(id) < width && y(id) > 0 && y(id) < height);
    const layers = [[chosen, "#c2410c", 7, "bold 15px"], [near, "#1a56b0", 5, "13px"], [visible, "#c3cad6", 2, "11px"]];
    for (const [ids, colour, size] of layers.toReversed()) {
      pen.fillStyle = colour;
      for (const id of ids) pen.fillRect(x(id) - size / 2, y(id) - size / 2, size, size);
    }
    labels = [];
    Object.assign(pen, { strokeStyle: "white", lineWidth: 3, lineJoin: "round" });
    for (const [ids, colour, , font] of layers) {
      Object.assign(pen, { font: `${font} sans-serif`, fillStyle: ids === visible ? "#4b5563" : colour });
      const common = ids.length > 5000 ? 250 : 0; // The most frequent words say little of a region.
      for (const id of ids.slice(common, 1500)) {
        const left = x(id) + 4, top = y(id) - 8, right = left + pen.measureText(words[id]).width;
        const gap = ids === visible ? 10 : 0;
        if (labels.some((other) => left - gap < other.right && other.left < right + gap && Math.abs(top - other.top) < 14 + gap)) continue;
        labels.push({ id, left, top, right });
        pen.strokeText(words[id], left, top + 12);
        pen.fillText(words[id], left, top + 12);
      }
    }
  }

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const before = unit();
    zoom = Math.min(Math.max(zoom * Math.exp(-event.deltaY / 400), 0.8), 200);
    centre = fromMiddle(event).map((offset, axis) => centre[axis] + offset / before - offset / unit());
    redraw();
  });
  canvas.onpointerdown = (event) => (pressed = { at: fromMiddle(event), centre, moved: false });
  canvas.onpointermove = (event) => {
    if (!pressed || !event.buttons) return;
    const moves = fromMiddle(event).map((offset, axis) => offset - pressed.at[axis]);
    pressed.moved ||= Math.hypot(...moves) > 4;
    centre = moves.map((move, axis) => pressed.centre[axis] - move / unit());
    redraw();
  };
  canvas.onclick = ({ offsetX, offsetY }) => {
    const hit = labels.find(({ left, top, right }) => offsetX > left - 8 && offsetX < right && offsetY > top && offsetY < top + 16);
    if (hit && !pressed?.moved) choose(hit.id);
  };
  addEventListener("resize", redraw);

  return (main, others) => {
    [chosen, near] = [main, others];
    const isCrowded = main.length === 1 && words.length > 1000;
    [zoom, centre] = isCrowded ? [6, [positions[2 * main[0]], positions[2 * main[0] + 1]]] : [1, [0.5, 0.5]];
    redraw();
  };
}
