// Rectangles in the source's pixels: drawn over the video, and dragged. Their numbers are even, as H.264 needs.

import { h } from "../dom.js";

const GRIPS = ["n", "s", "w", "e", "nw", "ne", "sw", "se"];

const even = (value) => 2 * Math.round(value / 2);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export function boxElement(box, [across, down], attributes) {
  const share = (value, whole) => `${(100 * value) / whole}%`;
  const style =
    `left: ${share(box.x, across)}; top: ${share(box.y, down)}; ` +
    `width: ${share(box.width, across)}; height: ${share(box.height, down)}`;
  const grips = GRIPS.map((grip) => h("i", { "data-grip": grip, "data-key": grip }));
  return h("div.box", { ...attributes, style, "data-grip": "move" }, grips);
}

// The nearest box that fits the frame. Its size gives way, so that a typed X or Y stays.
export function fitted(box, size, smallest) {
  const [across, down] = size.map((side) => side & ~1);
  const x = clamp(even(box.x), 0, across - smallest);
  const y = clamp(even(box.y), 0, down - smallest);
  return {
    x,
    y,
    width: clamp(even(box.width), smallest, across - x),
    height: clamp(even(box.height), smallest, down - y),
  };
}

// The box after its `grip` has gone from one point to another. The grip "new" draws a box between the two.
export function dragged(box, grip, from, to, size, smallest) {
  const [across, down] = size.map((side) => side & ~1);
  if (grip === "move") {
    const x = clamp(even(box.x + to.x - from.x), 0, across - box.width);
    return { ...box, x, y: clamp(even(box.y + to.y - from.y), 0, down - box.height) };
  }
  const along = (axis, length, whole, low, high) => {
    const moved = (edge) => clamp(even(edge + to[axis] - from[axis]), 0, whole);
    if (grip === "new") return [clamp(even(from[axis]), 0, whole), moved(from[axis])].sort((a, b) => a - b);
    const [start, end] = [box[axis], box[axis] + length];
    if (grip.includes(low)) return [Math.min(moved(start), end - smallest), end];
    return [start, grip.includes(high) ? Math.max(moved(end), start + smallest) : end];
  };
  const [left, right] = along("x", box.width, across, "w", "e");
  const [top, bottom] = along("y", box.height, down, "n", "s");
  return fitted({ x: left, y: top, width: right - left, height: bottom - top }, size, smallest);
}

export function pointIn(picture, event, [across, down]) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  return { x: ((event.clientX - left) / width) * across, y: ((event.clientY - top) / height) * down };
}
