// A model as a diagram of one environment at a time, with a table of its connections.
import {data} from "./data.js";
import {colour, swatch} from "./chart.js";
import {diagram} from "./diagram.js";
import {button, fill, html, remark, section} from "./dom.js";
import {counted} from "./format.js";
import {fullName, isWithin, model, parentOf} from "./model.js";
import {table, textColumn} from "./table.js";

const MOST_OPENED_BOXES = 24, MOST_BOXES = 60, MOST_ARROWS = 300;

// The members of an environment, with its children opened if they all fit. Parts that the library keeps to itself are
// left out, as are equations that are written into what reads them.
function visibleParts(source, links, scope) {
  const read = new Set(links.map(({from}) => from));
  const membersOf = ({members}) => members.map(name => source.parts.get(name))
    .filter(part => (part.kind !== "equation" || read.has(part)) && !/(^|\.)_[^.]*$/.test(part.name));
  const own = membersOf(source.parts.get(scope));
  const opened = own.flatMap(part => part.members && membersOf(part).length ? membersOf(part) : part);
  return opened.length <= MOST_OPENED_BOXES ? opened : own;
}

// The boxes and arrows of an environment. What is linked to it from outside gets a box too.
function plantGraph(source, links, scope, open) {
  const nodes = new Map(), edges = new Map(), groups = new Map();
  const add = (part, outside) => {
    const {name, kind, op, members, dt, note} = part, home = source.homeOf(name).name;
    if (!outside && home !== scope && !groups.has(home)) groups.set(home, colour(groups.size));
    const detail = members ? [counted(members.length, "part"), dt && `dt ${dt}`].filter(Boolean).join(", ")
      : op || kind;
    return nodes.set(name, {name, note, detail, title: outside || !scope ? name : name.slice(scope.length + 1),
      paint: (!outside && groups.get(home)) || "var(--faint)", classes: `${kind} ${outside ? "outside" : ""}`,
      open: members && (() => open(name))}).get(name);
  };
  visibleParts(source, links, scope).forEach(part => add(part, false));
  const nodeOf = name => {
    if (nodes.has(name)) return nodes.get(name);
    if (!isWithin(scope, parentOf(name))) return nodeOf(parentOf(name));
    return !isWithin(name, scope) && source.parts.has(name) && add(source.parts.get(name), true);
  };
  for (const link of links.filter(({from, to}) => isWithin(from.name, scope) || isWithin(to.name, scope))) {
    const from = nodeOf(link.from.name), to = nodeOf(link.to.name), flows = Boolean(link.flows);
    if (!from || !to || from === to) continue;
    const key = JSON.stringify([from.name, to.name, flows]);
    if (!edges.has(key)) edges.set(key, {from, to, flows, texts: new Set()});
    edges.get(key).texts.add(`${link.from.name} ${link.verb} ${link.to.name}`);
  }
  const describe = ([first, ...rest]) => first + (rest.length ? `, and ${counted(rest.length, "more link")}` : "");
  return {groups, nodes: [...nodes.values()],
    edges: [...edges.values()].map(edge => ({...edge, text: describe(edge.texts)}))};
}

function breadcrumbs(rootName, scope, open) {
  let path = "";
  return html("div", "crumbs", button(rootName, () => open("")), scope && scope.split(".").map(name => {
    const target = path = fullName(path, name);
    return [" › ", button(name, () => open(target))];
  }));
}

export function plantView(source, rootName) {
  const links = source.links(), view = html("div", "grid two plant");
  const draw = scope => {
    const open = name => {
      draw(name);
      view.querySelector(".crumbs button:last-child").focus();
    };
    const {groups, nodes, edges} = plantGraph(source, links, scope, open), {note} = source.parts.get(scope);
    const boxes = new Set(nodes.slice(0, MOST_BOXES));
    const arrows = edges.filter(({from, to}) => boxes.has(from) && boxes.has(to)).slice(0, MOST_ARROWS);
    const rows = edges.map(({from, to, flows, text}) =>
      ({from: from.name, to: to.name, kind: flows ? "flow" : "signal", text}));
    return fill(view,
      html("div", "card", breadcrumbs(rootName, scope, open), note && remark(note),
        html("div", "legend", [...groups].map(([name, paint]) => html("span", "", swatch(paint, "■"), name))),
        nodes.length ? diagram([...boxes], arrows) : remark("It has no parts to draw."),
        boxes.size + arrows.length < nodes.length + edges.length && remark(`These are ${boxes.size} of ${nodes.length}
          parts, and ${arrows.length} of ${edges.length} connections. The table has all the connections.`)),
      rows.length > 0 && table({rows, noun: "connections",
        columns: [textColumn("connection", "text"), textColumn("kind")]}));
  };
  return draw("");
}

export const plantSection = () => section("Plant",
  remark("Thin arrows are signals: values that one part reads or sets. Thick arrows are flows: processes that are",
    "spawned, and what they request, put and get. A box with a heavy border opens, and a dashed one lies outside.",
    "Tallies and parameters are left out, and equations count as part of what reads them."),
  plantView(model, data.file));
