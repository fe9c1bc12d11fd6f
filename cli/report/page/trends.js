// The trend of every recorded name, and the overlay of those that the reader picks.
import {data, firstRunName, rangeOf, unpack} from "./data.js";
import {colour} from "./chart.js";
import {button, card, cardList, checkbox, controls, fill, html, remark, section} from "./dom.js";
import {counted} from "./format.js";
import {lineChart, recordedLine, trendChart} from "./lines.js";
import {model} from "./model.js";
import {TIME_HELP} from "./timeline.js";

// Gives the element of the overlay, and a function that makes the checkbox for a name.
function makeOverlay() {
  const boxes = new Map(), chosen = new Set(), element = html("div", "overlay");
  let ownScales = false;
  const chart = html("div"), draw = () => {
    const lines = [...chosen].map((name, i) => recordedLine(name, {paint: colour(i)}));
    element.hidden = !lines.length;
    fill(chart, lines.length > 0 && lineChart({lines, label: "Overlay", height: 240, ownScales}));
  };
  const clear = () => {
    for (const name of chosen) boxes.get(name).control.checked = false;
    chosen.clear();
    draw();
  };
  fill(element, card({name: "Overlay", note: firstRunName}, chart, controls(
    checkbox("Scale each to its own range", false, checked => {
      ownScales = checked;
      draw();
    }), button("Clear", clear))));
  draw();
  return [element, name => boxes.set(name, checkbox("overlay", false, checked => {
    if (checked) chosen.add(name);
    else chosen.delete(name);
    draw();
  })).get(name)];
}

function describeBands() {
  if (!data.bands)
    return data.runs > 1 && "The other runs are left out: there are too few with rows, or too many names.";
  const {runs, mostRuns} = data.bands;
  return `The median and bands are of ${counted(runs, "run")}, at ${unpack(data.bands.times).length} even times` +
    `${data.runs > mostRuns ? `; runs after the first ${mostRuns} are left out` : ""}.` +
    " They leave out failed runs, and each run after its last row.";
}

export function trendsSection() {
  if (!data.series.length || !unpack(data.trend.times).length) return null;
  const [overlay, overlayBox] = makeOverlay(), {rowsInSpan, series} = data.trend;
  const isFlat = series.map(({low, high = low}, i) => {
    const [least, most] = rangeOf(...[low, high, ...data.bands ? data.bands.series[i] : []].map(unpack));
    return !(most > least);
  });
  const order = data.series.map((_, i) => i).sort((a, b) => isFlat[a] - isFlat[b]);
  return section("Trends",
    remark(`The rows of ${firstRunName}${data.status === "failed" ? ", which failed" : ""}.`, describeBands(),
      rowsInSpan > 1 && `Every ${rowsInSpan} rows are drawn as their lowest and highest values.`,
      data.resumed && "Rows from before the snapshot are left out.",
      data.warmup > 0 && "The warm-up is grey.", isFlat.includes(true) && "Names that never change come last."),
    html("p", "remark help", TIME_HELP), overlay,
    cardList({
      items: order.map(i => model.quantity(data.series[i])), noun: "names", size: 8,
      text: ({name, unit, note, role, loop}) => [name, unit, note, role, loop].join(" "),
      render: quantity => card(quantity, html("div", "controls corner", overlayBox(quantity.name)),
        trendChart(quantity.name)),
    }));
}
