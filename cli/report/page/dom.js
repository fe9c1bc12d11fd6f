// Elements and controls. Text only ever enters the page as text nodes and attributes, never as markup.
import {data, pointName} from "./data.js";

// Children may be nested in lists, and those that are empty are left out.
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

export const html = (tag, classes, ...children) =>
  fill(withAttributes(document.createElement(tag), classes ? {class: classes} : {}), children);

export const svg = (tag, attributes, ...children) =>
  fill(withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

export const tooltip = text => svg("title", {}, text);
export const remark = (...texts) => html("p", "remark", texts.filter(Boolean).join(" "));
export const controls = (...children) => html("div", "controls", children);

export const section = (title, ...content) =>
  withAttributes(html("section", "", html("h2", "", title), content), {id: title.toLowerCase()});

export function card({name, unit, note}, ...content) {
  const detail = [unit, note].filter(Boolean).join(" · ");
  return html("div", "card", html("h3", "", html("span", "", name), detail && html("small", "", ` ${detail}`)),
    content);
}

// Each fact is a name and a value. Those with no value are left out.
export const factList = facts => html("dl", "facts", facts.filter(([, value]) => value)
  .map(([name, value]) => html("div", "", html("dt", "", name), html("dd", "", value))));

export const button = (text, onclick, label = text) =>
  Object.assign(withAttributes(html("button", "", text), {"aria-label": label, title: label}), {onclick});

export function checkbox(label, checked, changed) {
  const input = Object.assign(html("input"), {type: "checkbox", checked, onchange: () => changed(input.checked)});
  return html("label", "", input, label);
}

// `changed` gets the index of the option.
function select(label, options, changed, chosen = 0) {
  const input = html("select", "", options.map(option => html("option", "", option)));
  Object.assign(input, {selectedIndex: chosen, onchange: () => changed(input.selectedIndex)});
  return html("label", "", label, input);
}

// A choice whose index is kept in `state[key]`.
export const selectInto = (state, key, label, options, changed) => select(label, options, index => {
  state[key] = index;
  changed();
}, state[key]);

export const pointNames = () => data.points.map((_, point) => pointName(point));

// Shows what `render` makes of a sweep point, with a choice of the point if there are several.
export function atChosenPoint(render) {
  const content = html("div", "", render(0));
  return [data.swept.length > 0 && controls(select("Point", pointNames(), point => fill(content, render(point)))),
    content];
}

export const isPrinting = () => document.documentElement.classList.contains("printing");

// A list that can be searched, and that shows `size` items at first and says how many it leaves out.
// An item whose `name` is the very word that is sought comes first.
// `text` gives what to search in an item, and `show` draws some items into `body`. Gives an element whose
// `update()` draws it again, from `items()`.
export function pagedList({items, noun, size, printedSize = 0, text, body, show}) {
  let shown = size;
  const search = withAttributes(html("input"), {type: "search", placeholder: "Search", "aria-label": `Search ${noun}`});
  const status = withAttributes(html("span", "remark"), {role: "status"});
  const more = button("Show more", () => {
    shown *= 3;
    list.update();
  });
  const list = html("div", "list", controls(search), body, html("div", "more", status, more));
  list.update = () => {
    const all = items(), words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = words.length ? all.filter(item => words.every(word => text(item).toLowerCase().includes(word))) : all;
    const isExact = item => (item.name || "").toLowerCase() === words[0];
    if (words.length === 1) found.sort((a, b) => isExact(b) - isExact(a));
    const visible = found.slice(0, isPrinting() ? Math.max(shown, printedSize) : shown);
    show(visible);
    more.hidden = visible.length === found.length;
    search.hidden = all.length < 4 && !words.length;
    const matching = words.length ? `; ${found.length} match the search` : "";
    fill(status, visible.length < all.length && `Showing ${visible.length} of ${all.length} ${noun}${matching}.`);
  };
  search.oninput = list.update;
  list.update();
  return list;
}

// A list of cards, each made by `render` when it is first shown.
export function cardList({items, render, columns = "two", text = item => item.name, ...options}) {
  const body = html("div", `grid ${columns}`), made = new Map();
  const cardOf = item => made.get(item) || made.set(item, render(item)).get(item);
  return pagedList({items: () => items, text, body, show: some => fill(body, some.map(cardOf)), ...options});
}
