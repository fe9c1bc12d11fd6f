// A drawing of boxes and arrows, in layers from the top down.
import {listAt} from "./data.js";
import {responsive} from "./chart.js";
import {svg, tooltip} from "./dom.js";

const BOX_HEIGHT = 38, ROW_HEIGHT = 62, SIDE_ROOM = 34, NARROWEST_BOX = 118, WIDEST_BOX = 170, BOX_GAP = 14;

// Puts each node below all that lead to it, but for the edges that close a circle. Nodes with no edges come last.
function layersOf(nodes, edges) {
  const next = new Map(), previous = new Map(), order = [], seen = new Set();
  for (const {from, to} of edges) {
    listAt(next, from).push(to);
    listAt(previous, to).push(from);
  }
  const visit = node => {
    if (seen.has(node)) return;
    seen.add(node);
    listAt(next, node).forEach(visit);
    order.unshift(node);
  };
  const linked = nodes.filter(node => next.has(node) || previous.has(node));
  [...linked.filter(node => !previous.has(node)), ...linked].forEach(visit);
  const depths = new Map(), layers = [], depthsOf = others => others.filter(n => depths.has(n)).map(n => depths.get(n));
  for (const node of order) depths.set(node, Math.max(-1, ...depthsOf(listAt(previous, node))) + 1);
  // A source sits just above the first node that it leads to.
  for (const node of linked)
    if (!previous.get(node).length) depths.set(node, Math.min(...depthsOf(next.get(node))) - 1);
  for (const node of linked) (layers[depths.get(node)] = layers[depths.get(node)] || []).push(node);
  return {layers: [...layers, nodes.filter(node => !seen.has(node))].filter(layer => layer.length), previous};
}

// Gives each node its row and its centre. Within a layer, nodes follow the places of those that lead to them.
function placeNodes({layers, previous}, width) {
  const room = width - 2 * SIDE_ROOM, fitting = Math.max(Math.floor(room / NARROWEST_BOX), 1);
  const columns = Math.min(fitting, Math.max(...layers.map(layer => layer.length)));
  const pitch = Math.min(room / columns, WIDEST_BOX + 3 * BOX_GAP), places = new Map();
  const pull = node => {
    const above = listAt(previous, node).filter(other => places.has(other));
    return above.length ? above.reduce((sum, other) => sum + places.get(other).x, 0) / above.length : width;
  };
  let row = 0;
  for (const layer of layers) {
    const waiting = [...layer].sort((a, b) => pull(a) - pull(b));
    for (; waiting.length; row++) {
      waiting.splice(0, columns).forEach((node, i, {length}) =>
        places.set(node, {row, x: width / 2 + (i - (length - 1) / 2) * pitch, y: (row + 0.5) * ROW_HEIGHT}));
    }
  }
  return {places, boxWidth: Math.min(pitch - BOX_GAP, WIDEST_BOX), height: row * ROW_HEIGHT};
}

// An arrow goes straight to a neighbouring row, and otherwise round the side: down on the right, and up on the left.
function arrowPath(a, b, boxWidth, width) {
  const rows = b.row - a.row, edge = BOX_HEIGHT / 2;
  if (Math.abs(rows) === 1) {
    const lean = Math.max(Math.min((b.x - a.x) / 4, boxWidth / 3), -boxWidth / 3), shift = rows < 0 ? -16 : 0;
    return `M${a.x + lean + shift} ${a.y + rows * edge}L${b.x - lean + shift} ${b.y - rows * edge}`;
  }
  if (rows === 0) {
    const lean = Math.sign(b.x - a.x) * boxWidth / 3, y = a.y + edge;
    return `M${a.x + lean} ${y}C${a.x + lean} ${y + 18} ${b.x - lean} ${y + 18} ${b.x - lean} ${y}`;
  }
  const side = Math.sign(a.x + b.x - width) || Math.sign(rows),
    [from, to] = [a, b].map(({x}) => x + side * boxWidth / 2);
  const reach = side * Math.max(side * from, side * to) + side * Math.min(16 + 10 * Math.abs(rows), 90);
  const bend = Math.min(Math.max(reach, 0), width);
  return `M${from} ${a.y + 5}C${bend} ${a.y} ${bend} ${b.y} ${to} ${b.y - 5}`;
}

const fitted = (text, width) => text.length * 6.6 > width ? `…${text.slice(1 - Math.floor(width / 6.6))}` : text;

function box(node, {x, y}, boxWidth, arrows) {
  const {title, detail, paint, classes, open} = node;
  const group = svg("g", {class: `node ${classes}`, style: `color: ${paint}`, transform: `translate(${x} ${y})`,
    ...open ? {tabindex: 0, role: "button", "aria-label": `Open ${title}`} : {}},
  tooltip([title, detail, node.note].filter(Boolean).join("\n")),
  svg("rect", {x: -boxWidth / 2, y: -BOX_HEIGHT / 2, width: boxWidth, height: BOX_HEIGHT}),
  svg("text", {class: "title", y: -2}, fitted(title, boxWidth - 8)), svg("text", {y: 12}, fitted(detail, boxWidth)));
  const highlight = on => () => {
    for (const [{from, to}, arrow] of arrows) arrow.classList.toggle("dim", on && from !== node && to !== node);
  };
  return Object.assign(group, {onpointerenter: highlight(true), onpointerleave: highlight(false), onclick: open,
    onkeydown: ({key}) => open && ["Enter", " "].includes(key) ? Boolean(open()) : true});
}

// A node has a `title`, a `detail`, a `paint`, `classes` and perhaps a function that will `open` it. An edge has the
// nodes `from` and `to`, a `text`, and whether it `flows`.
export function diagram(nodes, edges) {
  const layers = layersOf(nodes, edges);
  return responsive(width => {
    const {places, boxWidth, height} = placeNodes(layers, width);
    const arrows = edges.map(edge => [edge, svg("path", {class: edge.flows ? "arrow flow" : "arrow",
      d: arrowPath(places.get(edge.from), places.get(edge.to), boxWidth, width)}, tooltip(edge.text))]);
    return svg("svg", {viewBox: `0 0 ${width} ${height + 6}`}, arrows.map(([, arrow]) => arrow),
      nodes.map(node => box(node, places.get(node), boxWidth, arrows)));
  });
}

// The page holds this once, for the heads of all arrows.
export const arrowHead = () => svg("svg", {class: "definitions", "aria-hidden": true},
  svg("marker", {id: "head", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 9, markerHeight: 9, orient: "auto",
    markerUnits: "userSpaceOnUse"}, svg("path", {d: "M0 0L8 4L0 8z"})));
