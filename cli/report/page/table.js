// Tables that sort and filter.
import {button, fill, html, pagedList, withAttributes} from "./dom.js";

const collator = new Intl.Collator("en", {numeric: true});

// Missing numbers come last in either direction.
function rowOrder({value, text}, direction) {
  if (!value) return (a, b) => direction * collator.compare(text(a), text(b));
  return (a, b) => isNaN(value(a)) - isNaN(value(b)) || direction * (value(a) - value(b));
}

// Each column has a `title` and a function `text` of a row. A column of numbers also has their `value`, and any
// may have a `cell` to show instead of the text. Columns with nothing in them are left out. `filter` may hide rows.
export function table({rows, columns, noun, filter = () => true}) {
  const used = columns.filter(column => rows.some(column.text)), body = html("tbody");
  let sorted = rows;
  const headings = used.map(column => {
    const heading = html("th", column.value && "number", button(column.title, () => {
      const state = heading.getAttribute("aria-sort");
      const descending = state ? state === "ascending" : Boolean(column.value);
      for (const each of headings) each.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      sorted = [...rows].sort(rowOrder(column, descending ? -1 : 1));
      list.update();
    }, `Sort by ${column.title}`));
    return heading;
  });
  const line = row => html("tr", "", used.map(({text, cell = text, value}) =>
    html("td", value && "number", cell(row))));
  const scroller = html("div", "card scroll", html("table", "", html("thead", "", html("tr", "", headings)), body));
  const list = pagedList({
    items: () => sorted.filter(filter), noun, size: 20, printedSize: 2500,
    text: row => used.map(column => column.text(row)).join(" "),
    body: withAttributes(scroller, {tabindex: 0, role: "region", "aria-label": `Table of ${noun}`}),
    show: some => fill(body, some.map(line)),
  });
  return list;
}

// A column that shows one member of each row.
export const textColumn = (title, key = title) => ({title, text: row => row[key] || ""});
