// Resources in order of load, and who held each unit in the first run.
import {data, estimateAt, firstRunName, lastAtMost, listAt, unpack} from "./data.js";
import {colour, swatch} from "./chart.js";
import {atChosenPoint, card, cardList, html, remark, section, svg, withAttributes} from "./dom.js";
import {counted, estimate, number, percent, runClock} from "./format.js";
import {seriesIndex, trendChart} from "./lines.js";
import {model} from "./model.js";
import {table, textColumn} from "./table.js";
import {runTimeline, timeChart} from "./timeline.js";

const MOST_LANES = 64, MOST_HOLDERS_READ = 6;

// The resources at a sweep point, the busiest first.
export function resourcesByLoad(point) {
  const results = new Map(data.results.map(result => [result.name, result]));
  const figure = (name, statistic) => results.has(name) ? estimateAt(results.get(name)[statistic].at, point) : [NaN];
  return [...model.parts.values()].filter(part => part.kind === "resource").map(({name}) => ({
    name, load: figure(`${name}.utilization`, "mean"), busy: figure(`${name}.busy`, "mean"),
    queue: figure(`${name}.queue`, "mean"), longest: figure(`${name}.queue`, "max"),
  })).sort((a, b) => (b.load[0] || 0) - (a.load[0] || 0) || b.queue[0] - a.queue[0]);
}

// Pairs the grants of one resource with their releases. Each unit that is held takes a lane: its own if that is
// free. Gives the bars of each lane, and the most units that found no lane at once.
function assignLanes(records, end) {
  const {texts, holdings} = data.log, lanes = [], holders = new Map();
  const [time, kind, units, unit, process, instance] =
    ["time", "kind", "units", "unit", "process", "instance"].map(key => unpack(holdings[key]));
  const isFree = lane => !lanes[lane] || lanes[lane][lanes[lane].length - 1].released;
  let unplaced = 0, mostUnplaced = 0;
  for (const i of records) {
    const holder = holders.get(instance[i]) || holders.set(instance[i], {bars: [], unplaced: 0}).get(instance[i]);
    let left = units[i];
    unplaced -= holder.unplaced;
    if (["grant", "hold"].includes(texts[kind[i]])) {
      for (let k = -1; k < MOST_LANES && left > 0; k++) {
        const lane = k < 0 ? unit[i] : k;
        if (lane < 0 || lane >= MOST_LANES || !isFree(lane)) continue;
        const bar = {from: time[i], to: end, lane, process: texts[process[i]]};
        (lanes[lane] = lanes[lane] || []).push(bar);
        holder.bars.push(bar);
        left--;
      }
      holder.unplaced += left;
    } else {
      const hidden = Math.min(left, holder.unplaced);
      holder.unplaced -= hidden;
      holder.bars.sort((a, b) => (b.lane === unit[i]) - (a.lane === unit[i]));
      for (const bar of holder.bars.splice(0, left - hidden))
        Object.assign(bar, {to: time[i], released: true, preempted: texts[kind[i]] === "preempt"});
    }
    unplaced += holder.unplaced;
    mostUnplaced = Math.max(mostUnplaced, unplaced);
  }
  return {lanes: Array.from(lanes, bars => bars || []), mostUnplaced};
}

// A path for each process. Where bars are narrower than a pixel, the pixel is filled as high as the lane is busy.
function ganttPaths(lanes, paints, {sx, sy, left, right}, [from, to]) {
  const shapes = new Map(), height = 0.8 * (sy(1) - sy(0));
  const add = (process, lane, x, width, share) => {
    const [x1, x2, y1, y2] = [x, x + width, sy(lane) + height / 2, sy(lane) + height * (0.5 - share)]
      .map(place => place.toFixed(1));
    listAt(shapes, process).push(`M${x1} ${y1}H${x2}V${y2}H${x1}z`);
  };
  lanes.forEach((bars, lane) => {
    const pixels = new Map();
    for (const bar of bars) {
      if (bar.to < from || bar.from > to) continue;
      const start = Math.max(sx(bar.from), left), end = Math.min(sx(bar.to), right);
      if (end - start >= 2) add(bar.process, lane, start, end - start - (end - start > 4 ? 1 : 0), 1);
      else for (let x = Math.floor(start); x <= end; x++) {
        const {busy = 0} = pixels.get(x) || {};
        pixels.set(x, {process: bar.process, busy: busy + Math.min(end, x + 1) - Math.max(start, x)});
      }
    }
    for (const [x, {process, busy}] of pixels) add(process, lane, x, 1, Math.max(busy, 0.1));
  });
  return [...shapes].map(([process, parts]) =>
    svg("path", {class: "bar", style: `color: ${paints.get(process)}`, d: parts.join("")}));
}

function ganttChart(name, lanes, end) {
  const bars = lanes.flat(), laneHeight = Math.min(Math.max(240 / lanes.length, 5), 22);
  const paints = new Map([...new Set(bars.map(bar => bar.process))].map((process, i) => [process, colour(i)]));
  const starts = lanes.map(lane => lane.map(bar => bar.from));
  const changes = Float64Array.from(new Set(bars.flatMap(bar => [bar.from, bar.to]))).sort();
  const readBar = ({lane, process, from, to, released, preempted}) => html("div", "", swatch(paints.get(process), "■"),
    `unit ${lane}: ${process}, ${runClock.format(from)} to ${runClock.format(to)}` +
    `${preempted ? ", pre-empted" : released ? "" : " and on"}`);
  return timeChart({
    timeline: runTimeline(), label: `Holders of ${name}`,
    layout: view => ({
      height: 24 + laneHeight * lanes.length, y: [lanes.length - 0.5, -0.5],
      yTicks: lanes.map((_, i) => [i, `unit ${i}`]).filter(([i]) => i % Math.ceil(14 / laneHeight) === 0),
      draw: frame => [ganttPaths(lanes, paints, frame, view), end < view[1] && svg("rect", {class: "omitted",
        x: Math.max(frame.sx(end), frame.left), width: frame.right, height: frame.bottom})],
    }),
    read: time => {
      const held = lanes.map((lane, i) => lane[lastAtMost(starts[i], time)])
        .filter(bar => bar && (time < bar.to || (time === bar.to && !bar.released)));
      return [html("b", "", runClock.format(time)), html("span", "", time > end ? "no record" : `${held.length} held`),
        [...paints].map(([process, paint]) => html("span", "", swatch(paint, "■"), process)),
        held.length > 0 && html("div", "nearby", held.slice(0, MOST_HOLDERS_READ).map(readBar),
          held.length > MOST_HOLDERS_READ && `and ${held.length - MOST_HOLDERS_READ} more`)];
    },
    step: (time, direction) => changes[lastAtMost(changes, time) + direction],
  });
}

function resourceCard({name, load, queue}, records, end) {
  const {lanes, mostUnplaced} = assignLanes(records, end), queueName = `${name}.queue`;
  return card({name, note: !isNaN(load[0]) &&
    `${percent(load[0])} utilised, with a mean queue of ${number(queue[0], 3)}`},
    lanes.length ? ganttChart(name, lanes, end) : remark(`Nobody held it up to ${runClock.format(end)}.`),
    mostUnplaced > 0 && remark(`Up to ${counted(mostUnplaced, "more unit")} were held at once, which are left out.`),
    seriesIndex.has(queueName) ? [html("h4", "", "queue"), trendChart(queueName, 90)]
      : remark("Its queue is not recorded."));
}

function loadTable(point) {
  const column = (title, key) => ({title, value: row => row[key][0], text: row => estimate(row[key])});
  const loadText = ({load}) => isNaN(load[0]) ? "" : `${estimate(load.map(share => 100 * share))} %`;
  return table({rows: resourcesByLoad(point), noun: "resources", columns: [
    textColumn("resource", "name"),
    {...column("utilisation", "load"), text: loadText, cell: row => [loadText(row),
      withAttributes(html("meter"), {value: row.load[0] || 0, "aria-hidden": true})]},
    column("units busy", "busy"), column("mean queue", "queue"), column("longest queue", "longest")]});
}

export function resourcesSection() {
  const resources = resourcesByLoad(0), {holdings, holdingsAreCut, texts} = data.log, records = new Map();
  if (!resources.length) return null;
  const times = unpack(holdings.time), end = holdingsAreCut ? times[times.length - 1] : data.end;
  unpack(holdings.resource).forEach((text, i) => listAt(records, texts[text]).push(i));
  return section("Resources",
    remark(`The busiest come first. The figures are of all runs, and the holders of each unit are of ${firstRunName}.`,
      holdingsAreCut && `Holders after ${runClock.format(end)} are left out, since only the first
        ${times.length.toLocaleString("en")} grants and releases are kept. With --trace, events.csv has them all.`),
    data.results.length > 0 && atChosenPoint(loadTable),
    cardList({items: resources, noun: "resources", size: 4, columns: "one",
      render: resource => resourceCard(resource, records.get(resource.name) || [], end)}));
}
