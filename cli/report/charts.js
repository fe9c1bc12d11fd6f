// Elements, numbers and charts. Text only ever enters the page as text nodes, never as markup.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const html = (tag, classes, ...children) => fill(document.createElement(tag), {class: classes}, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const tip = text => svg("title", {}, text);

function number(value, digits = 4) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size >= 1e10 || (size > 0 && size < 1e-3)) return Number(value.toPrecision(digits)).toExponential();
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) return [0, 1];
  const pad = high - low > 1e-9 * Math.abs(high) ? 0 : Math.abs(high) / 10 || 1;
  return [low - pad, high + pad];
}

const padded = ([low, high]) => [low - (high - low) / 25, high + (high - low) / 25];

// About `count` round values within a range, each with its label.
function ticks([low, high], count, unit = 1, suffix = "") {
  const rough = (high - low) / unit / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => 1.3 * factor * power >= rough), first = Math.ceil(low / unit / step);
  return Array.from({length: 2 * count}, (_, i) => (first + i) * step)
    .filter(value => value * unit <= high)
    .map(value => [value * unit, number(value, 11) + suffix]);
}

// Axes with the given ticks; `draw` gets the two scales and returns the marks.
function chart({x, y, xTicks = ticks(x, 5), yTicks = ticks(y, 5), width = 380, height = 170}, draw) {
  const left = 12 + 6.2 * Math.max(3, ...yTicks.map(([, label]) => label.length));
  const [right, top, bottom] = [width - 14, 8, height - 20];
  const scale = ([low, high], from, to) => value => from + (value - low) / (high - low) * (to - from);
  const [sx, sy] = [scale(x, left, right), scale(y, bottom, top)];
  return svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "img"},
    yTicks.flatMap(([value, label]) => [
      svg("line", {class: "rule", x1: left, x2: right, y1: sy(value), y2: sy(value)}),
      svg("text", {x: left - 6, y: sy(value) + 4, "text-anchor": "end"}, label)]),
    xTicks.flatMap(([value, label]) => [
      svg("line", {class: "rule", x1: sx(value), x2: sx(value), y1: top, y2: bottom + 3}),
      svg("text", {x: sx(value), y: height - 4, "text-anchor": "middle"}, label)]),
    draw(sx, sy, top, bottom));
}

// A line through [x, y] points, broken where y is missing. A point that stands alone shows as a dot.
function path(classes, points, sx, sy) {
  const steps = points.map(([x, y], i) => {
    if (y === null) return "";
    const at = `${sx(x).toFixed(1)} ${sy(y).toFixed(1)}`;
    return i && points[i - 1][1] !== null ? `L${at}` : `M${at}h0`;
  });
  return svg("path", {class: classes, d: steps.join("")});
}

// Columns with nothing under their heading are left out.
function table(headings, rows) {
  const used = headings.map((_, i) => rows.some(row => row[i]));
  const line = (tag, cells) => html("tr", "", cells.filter((_, i) => used[i]).map(cell => html(tag, "", cell)));
  return html("div", "card wide scroll", html("table", "", line("th", headings), rows.map(row => line("td", row))));
}
