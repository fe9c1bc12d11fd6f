// The paired difference between any two points of a sweep.
import {data, estimateAt, mainStatistic, unpack} from "./data.js";
import {controls, fill, html, pointNames, remark, section, selectInto} from "./dom.js";
import {estimate} from "./format.js";
import {model} from "./model.js";
import {table, textColumn} from "./table.js";

// Student's interval for b less a, from the runs that have a value at both.
function differenceOfRuns(runs, a, b) {
  const values = unpack(runs), differences = [];
  for (let i = 0; i < values.length; i += data.pointCount)
    if (!isNaN(values[i + b] - values[i + a])) differences.push(values[i + b] - values[i + a]);
  const count = differences.length, mean = differences.reduce((sum, each) => sum + each, 0) / count;
  const variance = differences.reduce((sum, each) => sum + (each - mean) ** 2, 0) / (count - 1);
  return [mean, unpack(data.student)[count] * Math.sqrt(variance / count)];
}

// The experiment widens its intervals where runs share keys, and after `warmup: auto`. The page cannot, so it trusts
// its own only where they reproduce the experiment's.
function reproduces({runs, fromFirst}, point) {
  if (point === 0) return true;
  const own = differenceOfRuns(runs, 0, point), known = estimateAt(fromFirst, point);
  const slack = 1e-6 * (Math.abs(known[0]) * 1e-3 + (known[1] || 0));
  return own.every((value, i) => Math.abs(value - known[i]) <= slack || (isNaN(value) && isNaN(known[i])));
}

// Gives the `difference` of b less a. If it is only a `bound`, the true interval may be narrower.
function pairedDifference(figures, a, b) {
  if (a > b) {
    const {difference: [value, margin], bound} = pairedDifference(figures, b, a);
    return {difference: [-value, margin], bound};
  }
  if (a === b) return {difference: [0, 0]};
  if (a === 0) return {difference: estimateAt(figures.fromFirst, b)};
  if (a === b - 1) return {difference: estimateAt(figures.fromPrevious, b)};
  if (figures.runs && reproduces(figures, a) && reproduces(figures, b))
    return {difference: differenceOfRuns(figures.runs, a, b)};
  // The spread of a sum is at most the sum of the spreads, by way of the first point or of those in between.
  const [first, second] = [a, b].map(point => estimateAt(figures.fromFirst, point));
  let chained = 0;
  for (let point = a + 1; point <= b; point++) chained += estimateAt(figures.fromPrevious, point)[1];
  return {difference: [second[0] - first[0], Math.min(first[1] + second[1], isNaN(chained) ? Infinity : chained)],
    bound: true};
}

function verdictOf({difference: [value, margin], bound}) {
  if (isNaN(value)) return "no pairs";
  if (value === 0 && !(margin > 0)) return "no difference";
  if (isNaN(margin)) return "no interval";
  if (Math.abs(value) > margin) return `significantly ${value > 0 ? "higher" : "lower"}`;
  return bound ? "not shown to differ" : "not significant";
}

function comparisonTable(a, b, choice) {
  const rows = data.results.map(result => {
    const statistic = choice || mainStatistic(result), figures = result[statistic];
    const row = {...model.quantity(result.name), statistic, ...pairedDifference(figures, a, b),
      a: estimateAt(figures.at, a), b: estimateAt(figures.at, b)};
    return {...row, verdict: verdictOf(row)};
  }).filter(row => !isNaN(row.a[0]) || !isNaN(row.b[0]));
  const isSignificant = row => row.verdict.startsWith("significantly");
  const column = (title, key) => ({title, value: row => row[key][0], text: row => estimate(row[key])});
  return [
    table({noun: "differences", rows: rows.sort((p, q) => isSignificant(q) - isSignificant(p)), columns: [
      textColumn("name"), textColumn("statistic"), column("A", "a"), column("B", "b"), column("B − A", "difference"),
      textColumn("unit"),
      {...textColumn("B is", "verdict"), cell: row => html(isSignificant(row) ? "b" : "span", "", row.verdict)}]}),
    rows.some(row => row.bound) && remark("Some of these intervals are upper bounds, so a difference may be missed.",
      "Those from the first point, and between neighbours, are exact.")];
}

export function comparisonSection() {
  if (data.points.length < 2 || !data.results.length) return null;
  const statistics = ["", "final", "count"], chosen = {a: 0, b: data.points.length - 1, statistic: 0},
    content = html("div");
  const draw = () => fill(content, comparisonTable(chosen.a, chosen.b, statistics[chosen.statistic]));
  const choice = (label, key, options) => selectInto(chosen, key, label, options, draw);
  return section("Comparison",
    remark("Each run at B is paired with the run at A that had the same random numbers.",
      "A difference is significant if its 95 % interval leaves out 0; among many, about one in 20 is so by chance."),
    controls(choice("A", "a", pointNames()), choice("B", "b", pointNames()),
      choice("Statistic", "statistic", statistics.map(name => name || "mean"))), draw());
}
