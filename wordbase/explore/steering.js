// Turns the mouse, fingers, keys and buttons into moves of the map.

function steer(canvas, map) {
  const STEP = 1.6, KEY_PIXELS = 60, pointers = new Map();
  const pointOf = ({ offsetX, offsetY }) => [offsetX, offsetY];
  let travelled = 0;

  function grip() {
    const [first, second = first] = pointers.values();
    return { middle: first.map((each, axis) => (each + second[axis]) / 2), spread: Math.hypot(first[0] - second[0], first[1] - second[1]) };
  }

  canvas.onpointerdown = (event) => {
    travelled = 0;
    pointers.set(event.pointerId, pointOf(event));
  };
  canvas.onpointerup = canvas.onpointercancel = canvas.onpointerleave = (event) => pointers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, pointOf(event));
    if (event.pointerType === "touch" && pointers.size < 2) return; // One finger scrolls the page.
    const after = grip(), moved = after.middle.map((each, axis) => each - before.middle[axis]);
    travelled += Math.hypot(...moved);
    map.move(moved);
    if (before.spread && after.spread) map.zoom(after.spread / before.spread, after.middle);
  };
  canvas.addEventListener("touchmove", (event) => event.touches.length > 1 && event.preventDefault(), { passive: false });
  canvas.onclick = (event) => travelled < 5 && map.open(pointOf(event), 14);
  canvas.onwheel = (event) => {
    event.preventDefault();
    map.zoom(Math.exp(-event.deltaY / 400), pointOf(event));
  };

  const zoomIn = () => map.zoom(STEP), zoomOut = () => map.zoom(1 / STEP);
  const keys = {
    "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: map.recentre,
    ArrowLeft: () => map.move([KEY_PIXELS, 0]), ArrowRight: () => map.move([-KEY_PIXELS, 0]),
    ArrowUp: () => map.move([0, KEY_PIXELS]), ArrowDown: () => map.move([0, -KEY_PIXELS]),
    Enter: () => map.open([canvas.clientWidth / 2, canvas.clientHeight / 2], Infinity),
  };
  canvas.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  for (const [id, action] of Object.entries({ "zoom-in": zoomIn, "zoom-out": zoomOut, recentre: map.recentre, whole: map.whole })) byId(id).onclick = action;
}
