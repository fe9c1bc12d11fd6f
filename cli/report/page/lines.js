// Charts of values against time: single runs as lines, and many runs as a median with bands.
import {data, lastAtMost, rangeOf, unpack} from "./data.js";
import {colour, envelope, padded, scale, swatch} from "./chart.js";
import {html, svg} from "./dom.js";
import {eventLayer} from "./events.js";
import {counted, number} from "./format.js";
import {model} from "./model.js";
import {runTimeline, timeChart} from "./timeline.js";

const EVENT_STRIP = 14; // pixels

export const seriesIndex = new Map(data.series.map((name, i) => [name, i]));

// A line has `times`, the `low` and `high` value at each, and a `label`. Where rows were merged into spans,
// `lastTimes` has the time of each one's last row. Values that vary little beside their size get more digits.
export function makeLine({times, lastTimes = times, low, high = low, ...rest}) {
  const range = rangeOf(low, high), size = Math.max(...range.map(Math.abs));
  const digits = range[1] > range[0] ? Math.min(6 + Math.floor(Math.log10(size / (range[1] - range[0]))), 15) : 10;
  return {times, lastTimes, low, high, range, digits: Math.max(digits, 6), paint: colour(0), ...rest};
}

// The first run's line of a recorded name.
export function recordedLine(name, options) {
  const {times, lastTimes = times, series} = data.trend, {low, high = low} = series[seriesIndex.get(name)];
  const {kind, role} = model.quantity(name);
  const held = ["variable", "reading"].includes(kind) || role === "setpoint"
    || (kind !== "continuous" && unpack(low).every(Number.isInteger));
  return makeLine({name, label: name, held, times: unpack(times), lastTimes: unpack(lastTimes), low: unpack(low),
    high: unpack(high), ...options});
}

// The two bands and the median of a recorded name over the runs; nothing for a single run.
export function bandLines(name) {
  if (!data.bands) return [];
  const times = unpack(data.bands.times),
    [p5, p25, median, p75, p95] = data.bands.series[seriesIndex.get(name)].map(unpack);
  return [
    makeLine({label: "5–95 %", style: "band", glyph: "□", times, low: p5, high: p95}),
    makeLine({label: "25–75 %", style: "band", glyph: "■", times, low: p25, high: p75}),
    makeLine({label: "median", style: "line strong", times, low: median, counts: unpack(data.bands.counts)})];
}

// The indices of the rows in view, and of one more on each side.
const indicesIn = ({times}, [from, to]) =>
  [Math.max(lastAtMost(times, from), 0), Math.min(lastAtMost(times, to) + 1, times.length - 1)];

function visibleRange(line, view) {
  const [first, last] = indicesIn(line, view);
  return rangeOf(line.low.subarray(first, last + 1), line.high.subarray(first, last + 1));
}

// The index of a line's latest row or span at a time, and when that was. A line has none after its `end`.
function rowAt(line, time, clock) {
  const {times, lastTimes} = line, i = lastAtMost(times, time);
  if (i < 0 || time > line.end) return {i: -1, when: ""};
  return {i, when: [...new Set([times[i], lastTimes[i]])].map(each => clock.format(each)).join(" to ")};
}

// Each line's value, after the time of the row that it is from.
function readLines(lines, time, clock) {
  let shownTime = "";
  return lines.map(line => {
    const {i, when} = rowAt(line, time, clock), {label, paint, glyph, digits, counts} = line;
    const ends = [...new Set([line.low[i], line.high[i]].map(value => number(value, digits)))];
    const heading = when && when !== shownTime && !line.constant && html("b", "", shownTime = when);
    const runs = counts && i >= 0 ? ` of ${counted(counts[i], "run")}` : "";
    return [heading,
      html("span", "", swatch(paint, glyph), `${label}${runs}: `, html("output", "", ends.join(" to ") || "–"))];
  });
}

// With `ownScales`, each line fills the height, whatever its range.
export function lineChart({lines, label, height = 170, timeline = runTimeline(), ownScales = false}) {
  const names = lines.map(line => line.name).filter(Boolean);
  const events = timeline === runTimeline() && eventLayer(names);
  // Events get a strip at the top, clear of the lines.
  const withRoom = range => {
    const [low, high] = padded(range);
    return [low, high + (events && events.any() ? (high - low) * EVENT_STRIP / (height - 24 - EVENT_STRIP) : 0)];
  };
  const path = (line, frame, view) => {
    const sy = ownScales ? scale(withRoom(visibleRange(line, view)), frame.bottom, frame.top) : frame.sy;
    return svg("path", {class: line.style || "line", style: `color: ${line.paint}`,
      d: envelope(line, indicesIn(line, view), frame.sx, sy)});
  };
  const inReadingOrder = [...lines.filter(line => line.name), ...lines.filter(line => !line.name).reverse()];
  const {times} = inReadingOrder[0];
  return timeChart({
    timeline, label,
    layout: view => ({
      height,
      ...ownScales ? {y: withRoom([0, 1]), yTicks: [[0, "lowest"], [1, "highest"]]}
        : {y: withRoom(rangeOf(...lines.map(line => visibleRange(line, view))))},
      draw: frame => [lines.map(line => path(line, frame, view)), events && events.draw(frame, view)],
    }),
    read: (time, pixel) => [readLines(inReadingOrder, time, timeline.clock), events && events.read(time, pixel)],
    step: (time, direction) => times[lastAtMost(times, time) + direction],
  });
}

// One recorded name: its first run, over the bands of all runs if there are several.
export function trendChart(name, height) {
  const bands = bandLines(name), label = `run ${data.firstRun}`;
  const first = recordedLine(name, bands.length ? {label, paint: colour(1), style: "line faint", end: data.end} : {});
  return lineChart({lines: [...bands.slice(0, 2), first, ...bands.slice(2)], label: `Trend of ${name}`, height});
}
