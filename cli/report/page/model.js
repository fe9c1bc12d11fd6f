// The parts of a model, how their names resolve, and the signals and flows between them.
import {data} from "./data.js";

const PART_KINDS = {
  resources: "resource", stores: "store", tanks: "tank", variables: "variable", continuous: "continuous",
  equations: "equation", events: "event", rendezvous: "rendezvous",
};

// For each step that moves something, what it does to the part that it names.
const FLOW_STEPS = new Map(Object.entries({
  request: "requests", put: "puts into", get: "feeds", spawn: "spawns", signal: "signals", host: "hosts at",
  visit: "visits", interrupt: "interrupts", suspend: "suspends", resume: "resumes", kill: "kills",
}));
const FLOW_PARTS = ["resource", "store", "tank", "process", "event", "rendezvous"];
const ASSIGNING_KEYS = ["set", "rates", "capacity"];
const IGNORED_KEYS = ["log", "note", "origin", "release"];

export const parentOf = name => name.slice(0, Math.max(name.lastIndexOf("."), 0));
export const fullName = (scope, name) => scope ? `${scope}.${name}` : name;
export const isWithin = (name, scope) => !scope || name === scope || name.startsWith(`${scope}.`);

export class Model {
  constructor({root, quantities}) {
    this.quantities = new Map(quantities.map(([name, kind, unit, note, role, loop, causes]) =>
      [name, {name, kind, unit, note, role, loop, causes}]));
    this.parts = new Map();
    this.aliases = new Set();
    this.addEnvironment("", root);
    for (const {name} of this.parts.values()) if (name) this.homeOf(name).members.push(name);
  }

  addEnvironment(scope, {note, dt, aliases, processes = {}, triggers = [], parts, operators, environments}) {
    this.parts.set(scope, {name: scope, kind: "environment", note, dt, members: []});
    const add = (name, part) => this.parts.set(fullName(scope, name), {name: fullName(scope, name), scope, ...part});
    for (const [name, kind] of Object.entries(parts)) add(name, {kind: PART_KINDS[kind]});
    for (const {id, op, inputs = {}} of operators) add(id, {kind: "operator", op, inputs});
    for (const [name, body] of Object.entries(processes)) add(name, {kind: "process", body});
    [triggers].flat().forEach((body, i) => add(`trigger ${i + 1}`, {kind: "trigger", body}));
    for (const name of aliases) this.aliases.add(fullName(scope, name));
    for (const [name, child] of Object.entries(environments)) this.addEnvironment(fullName(scope, name), child);
  }

  // The environment that a name lies in. A source that drives a unit's port lies in that unit.
  homeOf(name) {
    const parent = this.parts.get(parentOf(name));
    return parent && parent.members ? parent : this.homeOf(parentOf(name));
  }

  // Its `name`, `kind`, `unit`, `note`, `role`, `loop` and `causes`.
  quantity(name) {
    return this.quantities.get(name) || {name, causes: []};
  }

  // The full name that a name has in a scope or above it, or undefined.
  resolve(scope, name) {
    for (let at = scope; ; at = parentOf(at)) {
      const full = fullName(at, name), owner = this.parts.get(parentOf(full));
      if (this.quantities.has(full) || this.parts.has(full) || (owner && owner.kind !== "environment")) return full;
      if (!at) return undefined;
    }
  }

  // What an alias stands for; any other name is itself.
  original(name) {
    return (this.aliases.has(name) && this.quantity(name).causes[0]) || name;
  }

  // The part that a value such as `desk.queue` belongs to, or undefined.
  partOf(name) {
    const original = this.original(name);
    return [original, parentOf(original)].map(each => this.parts.get(each)).find(part => part && !part.members);
  }

  // Each link has `from` and `to`, which are parts, and a `verb`. It `flows` if it moves things, not values.
  links() {
    const found = [];
    for (const {name, causes} of this.quantities.values()) {
      const to = !this.aliases.has(name) && this.partOf(name);
      for (const cause of to ? causes : []) found.push({from: this.partOf(cause), to, verb: "is read by"});
    }
    for (const part of this.parts.values()) if (part.body) this.addStepLinks(found, part, part.body, "");
    return found.filter(({from, to}) => from && from !== to);
  }

  // The parts that some text of a process names, each with whether it names the part itself.
  partsNamed(process, text) {
    const locals = Object.keys(process.body.locals || {}), resolve = word => this.resolve(process.scope, word);
    return (text.replace(/\[\*\]/g, "[0]").match(/[^\s()+*/,<>=!&|^]+/g) || [])
      .flatMap(word => resolve(word) ? word : word.split("-"))
      .filter(word => word && !locals.includes(word)).map(resolve).filter(name => name && this.partOf(name))
      .map(name => [this.partOf(name), this.parts.has(name)]);
  }

  // `step` is the key of the step that `node` is in.
  addStepLinks(found, process, node, step) {
    if (typeof node === "string") {
      for (const [part, itself] of this.partsNamed(process, node)) {
        const flows = FLOW_STEPS.has(step) && itself && FLOW_PARTS.includes(part.kind);
        const [from, to] = step === "set" || (flows && step !== "get") ? [process, part] : [part, process];
        found.push({from, to, flows, verb: flows ? FLOW_STEPS.get(step) : step === "set" ? "sets" : "is read by"});
      }
      return;
    }
    for (const [key, child] of Object.entries(node || {})) {
      if (ASSIGNING_KEYS.includes(key) || key === "target")
        this.addStepLinks(found, process, typeof child === "string" ? child : Object.keys(child || {}), "set");
      if (step === "request" && !Array.isArray(node) && child !== null && this.resolve(process.scope, key))
        this.addStepLinks(found, process, key, step);
      if (!IGNORED_KEYS.includes(key) && key !== "target")
        this.addStepLinks(found, process, child, FLOW_STEPS.has(key) ? key : step);
    }
  }
}

export const model = new Model(data.model);
