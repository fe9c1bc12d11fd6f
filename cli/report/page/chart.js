// Axes and marks. A chart is drawn at its real width, so that its text keeps its size on any screen.
import {fill, html, svg, withAttributes} from "./dom.js";
import {ticks} from "./format.js";

const COLOURS = 8;
export const colour = index => `var(--colour${index % COLOURS})`;
export const swatch = (paint, glyph = "━") => withAttributes(html("span", "swatch", glyph), {style: `color: ${paint}`});

const resizes = new ResizeObserver(entries => {
  for (const {target, contentRect} of entries)
    if (contentRect.width && contentRect.width !== target.drawnWidth) target.redraw(contentRect.width);
});

// An element that holds what `draw` makes for its width. Its `redraw()` calls that again.
export function responsive(draw) {
  const element = html("div", "chart");
  element.redraw = (width = element.drawnWidth) => {
    element.drawnWidth = width;
    if (width) fill(element, draw(width));
  };
  resizes.observe(element);
  return element;
}

// A range with a little room at each end, which is never empty.
export function padded([low, high]) {
  if (low > high) return [0, 1];
  const room = high - low > 1e-12 * Math.abs(high) ? (high - low) / 20 : Math.abs(high) / 10 || 1;
  return [low - room, high + room];
}

export const scale = ([low, high], from, to) => value => from + (value - low) / (high - low) * (to - from);

// Draws axes, and inside them the marks that `draw` makes from {sx, sy, left, right, top, bottom}. `xTicks` is a
// function of the range and the width. The result also has those members, as `frame`.
export function axes({width, height, x, y, xTicks, yTicks = ticks(y, Math.max(height / 34, 3))}, draw) {
  const left = Math.max(50, 10 + 6.6 * Math.max(...yTicks.map(([, label]) => label.length)));
  const right = width - 4, top = 4, bottom = height - 20;
  const frame = {sx: scale(x, left, right), sy: scale(y, bottom, top), left, right, top, bottom};
  const {sx, sy} = frame, area = {x: left, y: top, width: Math.max(right - left, 1), height: bottom - top};
  const inside = (at, label) => Math.min(Math.max(at, 3.3 * label.length), width - 3.3 * label.length);
  return Object.assign(svg("svg", {viewBox: `0 0 ${width} ${height}`},
    yTicks.map(([value, label]) => [
      svg("line", {class: "rule", x1: left, x2: right, y1: sy(value), y2: sy(value)}),
      svg("text", {class: "y", x: left - 6, y: sy(value), dy: 4}, label)]),
    xTicks(x, area.width).map(([value, label]) => [
      svg("line", {class: "rule", x1: sx(value), x2: sx(value), y1: top, y2: bottom + 3}),
      svg("text", {class: "x", x: inside(sx(value), label), y: height - 4}, label)]),
    svg("svg", {...area, viewBox: Object.values(area).join(" ")}, draw(frame))), {frame});
}

// The path of the area between `low` and `high`, which is a line where they are the same. Points in one pixel are
// merged, and missing ones break it. With `held`, each value lasts until the next time.
export function envelope({times, low, high, held}, [first, last], sx, sy) {
  const pieces = [[]];
  for (let i = first; i <= last; i++) {
    const x = Math.round(sx(times[i]) * 2) / 2, piece = pieces[pieces.length - 1], before = piece[piece.length - 1];
    if (!Number.isFinite(low[i] + high[i])) {
      if (before && x - before.x >= 1) pieces.push([]);
    } else if (before && x - before.x < 1) {
      Object.assign(before, {low: Math.min(before.low, low[i]), high: Math.max(before.high, high[i])});
    } else {
      if (held && before && x - before.x > 2) piece.push({x, low: low[i - 1], high: high[i - 1]});
      piece.push({x, low: low[i], high: high[i]});
    }
  }
  const edge = (piece, side) => piece.filter(point => Number.isFinite(point[side]))
    .map(point => `${point.x} ${sy(point[side]).toFixed(1)}`);
  return pieces.filter(piece => piece.length)
    .map(piece => `M${[...edge(piece, "high"), ...edge(piece, "low").reverse()].join("L")}Z`).join("");
}
