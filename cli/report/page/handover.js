// The coarse stage of the start: its model, its work, what it handed over, and how it approached steady state.
import {data, unpack} from "./data.js";
import {colour} from "./chart.js";
import {card, cardList, factList, html, remark, section} from "./dom.js";
import {counted, duration, elapsedClock, number} from "./format.js";
import {lineChart, makeLine} from "./lines.js";
import {Model, isWithin, model} from "./model.js";
import {plantView} from "./plant.js";
import {table, textColumn} from "./table.js";
import {Timeline} from "./timeline.js";

const STATEFUL_PARTS = ["variable", "continuous", "tank", "store", "operator", "process"];

// What the rules say of each part. A part's own state moves only if it has any.
function movedRows(coarse, {map = {}, drop = [], processes = {}}) {
  const dropped = [drop].flat(), rows = Object.entries(map).map(([to, from]) => ({from, to, how: "by map"}));
  for (const {name, kind} of coarse.parts.values()) {
    const rule = kind === "process" && Object.keys(processes).includes(name) && (processes[name] || {});
    const to = (rule && rule.as) || name;
    if (STATEFUL_PARTS.includes(kind) && model.parts.has(to) && !dropped.some(scope => isWithin(name, scope)))
      rows.push({from: name, to, kind, how: rule ? "by its rule" : "by name"});
  }
  const holders = new Map();
  unpack(data.log.holdings.kind).forEach((kind, i) => {
    const resource = data.log.texts[unpack(data.log.holdings.resource)[i]];
    if (data.log.texts[kind] === "hold" && !data.resumed)
      holders.set(resource, (holders.get(resource) || 0) + unpack(data.log.holdings.units)[i]);
  });
  for (const [name, units] of holders)
    rows.push({from: name, to: name, kind: "resource", how: `${counted(units, "unit")} held`});
  return [...rows, ...dropped.map(name => ({from: name, how: "dropped"}))];
}

// A random model never rests, but its means do.
function runningMean({times, low}) {
  let sum = 0, count = 0;
  const means = low.map(value => Number.isFinite(value) ? (sum += value) / ++count : NaN);
  return makeLine({label: "mean so far", paint: colour(1), style: "line strong", times, low: means});
}

function approach({replay, error, length, model: coarse}, labels) {
  const failure = error && `The coarse stage could not be run again to its end: ${error}`;
  if (!replay || unpack(replay.times).length < 2) return remark(failure || "Its approach could not be recorded.");
  const times = unpack(replay.times), end = times[times.length - 1], timeline = new Timeline([0, end], elapsedClock);
  const lines = Object.entries(replay.series).map(([name, low]) =>
    makeLine({name, label: name, times, low: unpack(low)}));
  const moving = lines.filter(({range: [low, high]}) => high - low > 1e-6 * Math.abs(high));
  const settles = !coarse || !length;
  const render = line => card(labels.quantity(line.name), lineChart({label: `Approach of ${line.name}`, height: 140,
    timeline, lines: settles ? [line] : [{...line, style: "line faint"}, runningMean(line)]}));
  return [
    remark(`The coarse stage, run again for this page${replay.dt ? ` at a step of ${duration(replay.dt)}` : ""}.`,
      settles ? "It starts from the guesses, with no processes or events. Unlike in the real start, any noise is on."
        : "It has other random numbers than the run had, and its calendar starts at 0.",
      failure || (!replay.complete && `It stops after ${duration(end)}, to save time.`),
      lines.length < replay.seriesCount &&
        `Only the first ${lines.length} of ${replay.seriesCount} names are followed.`,
      moving.length < lines.length &&
        `Left out: ${counted(lines.length - moving.length, "name")} that did not change.`),
    cardList({items: moving, noun: "names", size: 6, columns: "three", render})];
}

export function handOverSection() {
  const stage = data.handOver;
  if (!stage) return null;
  const coarse = stage.model && new Model(stage.model), rows = coarse ? movedRows(coarse, stage) : [];
  return section("Hand-over", remark(`How run ${data.firstRun} reached its starting state.`),
    html("div", "card", factList([
      ["Coarse model", stage.dt ? `the same plant at a step of ${stage.dt}` : "a model of its own"],
      ["Ran for", stage.length ? duration(stage.length) : "no time: it was solved for its steady state"],
      ["Work", [stage.steps && counted(stage.steps, "step"), stage.events && counted(stage.events, "event")]
        .filter(Boolean).join(" and ")],
      ["Moved", `${counted(stage.movedStates, "state")} and ${counted(stage.movedProcesses, "process")}`],
      ["Then", stage.fineSteps &&
        `${counted(stage.fineSteps, "fine step")} left a residual of ${number(stage.residual, 2)}`]])),
    html("h3", "subheading", "Approach to steady state"), approach(stage, coarse || model),
    rows.length > 0 && [html("h3", "subheading", "What moved"), table({rows, noun: "parts", columns: [
      textColumn("coarse", "from"), textColumn("fine", "to"), textColumn("kind"), textColumn("how")]})],
    coarse && [html("h3", "subheading", "The coarse model"), plantView(coarse, "coarse model")]);
}
