// What was run, what a reader must know about it, and a few leading figures.
import {failedChecks} from "./checks.js";
import {data, estimateAt, mainStatistic, quantileAt, unpack} from "./data.js";
import {factList, html} from "./dom.js";
import {counted, duration, estimate, number, percent, runClock} from "./format.js";
import {model} from "./model.js";
import {resourcesByLoad} from "./resources.js";

const MOST_LEADING_FIGURES = 6;

// What a model works out at the end, tallies or gives a unit leads. Two names for one signal show once.
function leadingResults() {
  const interest = result => 4 * (mainStatistic(result) === "final") + 2 * !isNaN(unpack(result.count.at)[0]) +
    Boolean(model.quantity(result.name).unit);
  const distinct = new Map([...data.results].reverse().map(result => [model.original(result.name), result]));
  return [...distinct.values()].reverse().filter(result => !isNaN(unpack(result[mainStatistic(result)].at)[0]))
    .map(result => [interest(result), result]).sort(([a], [b]) => b - a).slice(0, MOST_LEADING_FIGURES)
    .map(([, result]) => result);
}

function figureCard(result) {
  const statistic = mainStatistic(result), [value, margin] = estimate(estimateAt(result[statistic].at, 0)).split(" ± ");
  const tail = Math.max(...(result.distributions[0] || {probabilities: []}).probabilities);
  return html("div", "card", html("h3", "", result.name),
    html("p", "figure", value, html("small", "", ` ${model.quantity(result.name).unit || ""}`)),
    html("small", "", statistic, margin && ` ± ${margin}`,
      tail > 0 && html("div", "", `${percent(tail, 10)} up to ${number(quantileAt(result, 0, tail), 3)}`)));
}

export function overview() {
  const [busiest] = data.swept.length ? [] : resourcesByLoad(0);
  const runs = data.runs * data.pointCount === 1 ? data.firstRun : data.runs.toLocaleString("en");
  const points = data.swept.length ? ` at each of ${counted(data.pointCount, "point")}` : "";
  const first = data.runs * data.pointCount > 1 ? "; the first" : ", which";
  return html("header", "", html("h1", "", data.file),
    factList([
      [data.runs * data.pointCount > 1 ? "Runs" : "Run",
        `${runs}${points}${first} ${data.status} at ${runClock.format(data.end)}`],
      ["Warm-up", data.warmup > 0 && duration(data.warmup)],
      ["Seed", data.seed],
      ["--set", data.assignments.length > 0 && data.assignments.map(assignment => html("code", "", assignment))],
      ["Resumed", data.resumed && "from this snapshot, which holds any earlier --set values"],
      ["Orrery", data.version],
      ["Busiest", busiest && busiest.load[0] > 0 && `${busiest.name}, ${percent(busiest.load[0])}`]]),
    data.caveats && html("p", "bad", data.caveats),
    failedChecks(),
    data.failure && html("p", "bad", data.failure, data.failed > 1 && "\nThe other failures are in runs.csv."),
    !data.swept.length && html("div", "grid leading", leadingResults().map(figureCard)));
}
