// Each control loop, with its reading, setpoint and output.
import {data, firstRunName, listAt, unpack} from "./data.js";
import {colour} from "./chart.js";
import {card, cardList, remark, section} from "./dom.js";
import {lineChart, makeLine, recordedLine} from "./lines.js";
import {model} from "./model.js";
import {runTimeline} from "./timeline.js";

const AUTOMATIC_MODE = 1, CASCADE_MODE = 2;
const OBSERVATIONS = ["lag", "bias", "white_noise", "clip", "quantize", "delay", "gate", "sample_hold"];
const LOOP_ROLES = {measured: "reading", setpoint: "setpoint", controller_output: "output"};

// From each name to a recorded one that has the same values: itself, or an alias.
const recordedAs = new Map([...data.series.map(name => [model.original(name), name]),
  ...data.series.map(name => [name, name])]);
const findRecorded = name => recordedAs.get(name) || recordedAs.get(model.original(name));

// An input of a controller, as a `constant` or a `name` that may be `recorded`.
function inputOf(pid, port) {
  const text = pid.inputs[port], name = text && model.resolve(pid.scope, text);
  if (!name) return text && {name: text, constant: Number(text)};
  return {name, recorded: findRecorded(name)};
}

// A reading that is not recorded is traced back through its sensor's chain of operators.
function upstreamOf(name, seen = new Set()) {
  const part = model.partOf(name), observes = part && OBSERVATIONS.includes(part.op);
  const input = observes && part.inputs && !seen.has(part) && inputOf(part, "u");
  return input && (input.recorded || upstreamOf(input.name, seen.add(part)));
}

// Of the local and the remote setpoint, those that the controller ever follows.
function setpointsOf(pid) {
  const [local, remote, mode] = ["sp", "rsp", "mode"].map(port => inputOf(pid, port));
  if (!remote || !mode) return [local];
  if (!mode.recorded) return [mode.constant !== CASCADE_MODE && local, !(mode.constant < CASCADE_MODE) && remote];
  const {low, high} = recordedLine(mode.recorded), cascades = high.includes(CASCADE_MODE);
  return [(low.includes(AUTOMATIC_MODE) || !cascades) && local, cascades && remote];
}

// The loops of `pid` operators, and then any others that the scenario has labelled.
function findLoops() {
  const loops = [...model.parts.values()].filter(part => part.op === "pid").map(pid => ({
    name: model.quantity(pid.name).loop || pid.name,
    members: () => [{...inputOf(pid, "pv"), role: "reading"},
      ...setpointsOf(pid).filter(Boolean).map(input => ({...input, role: "setpoint"})),
      {name: pid.name, recorded: findRecorded(pid.name), role: "output"}],
  }));
  const known = new Set(loops.map(loop => loop.name)), labelled = new Map();
  for (const {name, loop, role} of model.quantities.values())
    if (loop && !known.has(loop) && Object.keys(LOOP_ROLES).includes(role))
      listAt(labelled, loop).push({name, recorded: findRecorded(name), role: LOOP_ROLES[role]});
  return [...loops, ...[...labelled].map(([name, members]) => ({name, members: () => members}))];
}

function loopLine({name, recorded, constant, role}, index) {
  const paint = colour(role === "output" ? 2 : index && 2 * index - 1);
  const style = role === "setpoint" ? "line strong" : "line";
  const standIn = !recorded && role === "reading" && upstreamOf(name);
  if (recorded) return recordedLine(recorded, {label: `${role} ${recorded}`, paint, style});
  if (standIn) return recordedLine(standIn, {label: `${standIn}, before the sensor`, paint});
  return Number.isFinite(constant) && makeLine({label: role, paint, style, constant: true,
    times: runTimeline().whole, low: Float64Array.of(constant, constant)});
}

function loopCard({name, members}) {
  const all = members().map((member, i) => ({...member, line: loopLine(member, i)}));
  const linesOf = isOutput => all.filter(({role, line}) => line && (role === "output") === isOutput).map(({line}) =>
    line);
  const missing = all.filter(({recorded, constant}) => !recorded && !Number.isFinite(constant));
  const [upper, lower] = [linesOf(false), linesOf(true)];
  return card({name, unit: upper.length ? model.quantity(upper[0].name).unit : ""},
    upper.length > 0 && lineChart({lines: upper, label: `Reading and setpoint of ${name}`, height: 150}),
    lower.length > 0 && lineChart({lines: lower, label: `Output of ${name}`, height: 100}),
    missing.length > 0 && remark("Left out, since the scenario does not record them:",
      `${missing.map(each => `${each.name} (${each.role})`).join(", ")}.`));
}

export function loopsSection() {
  const loops = findLoops();
  return loops.length > 0 && unpack(data.trend.times).length > 0 && section("Loops",
    remark(`Each controller in ${firstRunName}: its reading and setpoint above, and its output below.`),
    cardList({items: loops, noun: "loops", size: 6, render: loopCard}));
}
