// The changes and log lines of the first run: their marks on charts, and their table.
import {data, firstRunName, lastAtMost, listAt, unpack} from "./data.js";
import {colour, swatch} from "./chart.js";
import {button, card, checkbox, controls, html, remark, section, selectInto, svg} from "./dom.js";
import {counted, number, runClock} from "./format.js";
import {isWithin, model, parentOf} from "./model.js";
import {table, textColumn} from "./table.js";
import {runTimeline, timeChart} from "./timeline.js";

const GLYPHS = ["▼", "◆", "●", "■", "▲", "★", "✚"];
const MOST_CATEGORIES = 14; // the last takes all the rest
const MOST_RULED_MARKS = 20;
const PLACEMENTS = ["the charts that they concern", "all charts", "no charts"];

const eventState = {all: [], categories: [], placement: 0};
const isShownEvent = event => event.category.shown;

function categoryOf(byName, {kind, origin}) {
  const name = [kind, !["log", kind].includes(origin) && origin].filter(Boolean).join(" by ");
  const index = Math.min(byName.size, MOST_CATEGORIES - 1), {categories} = eventState;
  if (!byName.has(name)) {
    if (categories[index]) categories[index].name = "others";
    else categories.push({name, index, glyph: GLYPHS[index % GLYPHS.length], paint: colour(index + 2), shown: true});
    byName.set(name, categories[index]);
  }
  return byName.get(name);
}

export function loadEvents() {
  const {changes, texts} = data.log, byName = new Map();
  eventState.all = Array.from(unpack(changes.time), (time, i) => {
    const event = {time, before: unpack(changes.old)[i], after: unpack(changes.new)[i]};
    for (const key of ["kind", "target", "origin", "text"]) event[key] = texts[unpack(changes[key])[i]];
    return Object.assign(event, {category: categoryOf(byName, event)});
  });
}

let recordedOriginals;

// The names, and what they read directly or through names that have no chart of their own.
function withUnrecordedCauses(names) {
  recordedOriginals = recordedOriginals || new Set(data.series.map(name => model.original(name)));
  const found = new Set(names.flatMap(name => [name, model.original(name)])), own = new Set(found);
  for (const name of found)
    if (own.has(name) || !recordedOriginals.has(name)) model.quantity(name).causes.forEach(cause => found.add(cause));
  return found;
}

// An event concerns a chart if it acts on one of its names, on what they read, or on their loop or unit.
function eventsConcerning(names) {
  const causes = withUnrecordedCauses(names), verdicts = new Map();
  const homes = names.flatMap(name => [name, model.original(name), model.quantity(name).loop]).filter(Boolean);
  const concerns = target => causes.has(model.original(target)) || causes.has(parentOf(target)) ||
    homes.some(home => isWithin(home, target) || home === model.quantity(target).loop);
  return eventState.all.filter(({target}) => {
    if (!verdicts.has(target)) verdicts.set(target, Boolean(target) && concerns(target));
    return verdicts.get(target);
  });
}

function describeEvent({kind, target, before, after, origin, text}) {
  const change = [number(before), number(after)].filter(Boolean).join(" → ");
  return [kind, target, change, text, origin !== "log" && origin && `(${origin})`].filter(Boolean).join(" ");
}

// One glyph for each category and few pixels. `rowOf` gives the height at which an event's glyph stands.
function eventGlyphs(events, {sx, bottom}, [from, to], rowOf) {
  const places = new Map();
  for (const event of events.filter(({time}) => time >= from && time <= to))
    listAt(places, Math.round(sx(event.time) / 5) * MOST_CATEGORIES + event.category.index).push(event);
  const stacked = new Map();
  return [...places.values()].map(([event]) => {
    const x = sx(event.time), y = rowOf(event, listAt(stacked, Math.round(x / 5)).push(event) - 1);
    return svg("g", {class: "event", style: `color: ${event.category.paint}`},
      places.size <= MOST_RULED_MARKS && svg("line", {x1: x, x2: x, y1: y, y2: bottom}),
      svg("text", {x, y}, event.category.glyph));
  });
}

function readEvents(events, time, pixel) {
  const near = events.filter(event => Math.abs(event.time - time) <= 4 * pixel);
  near.sort((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time));
  const line = event => html("div", "", swatch(event.category.paint, event.category.glyph),
    `${runClock.format(event.time)}: ${describeEvent(event)}`);
  return near.length > 0 && html("div", "nearby", near.slice(0, 4).map(line),
    near.length > 4 && `and ${near.length - 4} more`);
}

// The marks and the read-out of the events on a chart of some names.
export function eventLayer(names) {
  const choices = [eventsConcerning(names), eventState.all, []];
  const shown = () => choices[eventState.placement].filter(isShownEvent);
  return {
    any: () => shown().length > 0,
    draw: (frame, view) => eventGlyphs(shown(), frame, view, (_, below) => frame.top + 8 + 8 * below),
    read: (time, pixel) => readEvents(shown(), time, pixel),
  };
}

// Every event, with a row for each category.
function eventChart(timeline) {
  const {all, categories} = eventState, rows = categories.length;
  return timeChart({
    timeline, label: "Events over time",
    layout: view => ({
      height: 30 + 18 * rows, y: [rows - 0.5, -0.5], yTicks: categories.map(({index}) => [index, ""]),
      draw: frame => eventGlyphs(all.filter(isShownEvent), frame, view, event => frame.sy(event.category.index) + 4),
    }),
    read: (time, pixel) => [html("b", "", runClock.format(time)), readEvents(all.filter(isShownEvent), time, pixel)],
    step: (time, direction) => {
      const times = [...new Set(all.filter(isShownEvent).map(event => event.time))], at = lastAtMost(times, time);
      return times[direction < 0 && times[at] < time ? at : at + direction];
    },
  });
}

export function eventsSection() {
  const {all, categories} = eventState, timeline = runTimeline(), {omittedChanges} = data.log;
  if (!all.length) return null;
  const timeText = event => runClock.format(event.time);
  const list = table({rows: all, noun: "events", filter: isShownEvent, columns: [
    {title: "time", value: event => event.time, text: timeText,
      cell: event => button(timeText(event), () =>
        timeline.point(event.time), `Read the charts at ${timeText(event)}`)},
    {...textColumn("kind"), cell: ({category, kind}) => [swatch(category.paint, category.glyph), kind]},
    textColumn("target"),
    {title: "old", value: event => event.before, text: event => number(event.before, 6)},
    {title: "new", value: event => event.after, text: event => number(event.after, 6)},
    textColumn("origin"), textColumn("text")]});
  const toggle = category => checkbox([swatch(category.paint, category.glyph), category.name], true, shown => {
    category.shown = shown;
    list.update();
    timeline.refresh();
  });
  return section("Events",
    remark(`The changes and log lines of ${firstRunName}.`, omittedChanges &&
      `Left out here and on the charts: ${counted(omittedChanges, "event")} from ${timeText(all[all.length - 1])} on,
       which are in events.csv.`),
    card({name: counted(all.length, "event")}, html("div", "legend", categories.map(toggle)), eventChart(timeline),
      controls(selectInto(eventState, "placement", "Mark them on", PLACEMENTS, () => timeline.refresh()))),
    list);
}
