// The table of every result.
import {askedProbabilities, data, estimateAt, quantileAt, quantileIntervalAt} from "./data.js";
import {atChosenPoint, remark, section} from "./dom.js";
import {estimate, number, percent} from "./format.js";
import {model} from "./model.js";
import {table, textColumn} from "./table.js";

export const quantileName = probability => `${percent(probability, 10)} quantile`;

function quantileText(result, point, probability) {
  const [low, high] = quantileIntervalAt(result, point, probability);
  const interval = isNaN(low) ? !isNaN(high) && `at most ${number(high)}`
    : isNaN(high) ? `at least ${number(low)}` : `${number(low)} to ${number(high)}`;
  return number(quantileAt(result, point, probability)) + (interval ? ` (${interval})` : "");
}

function figureTable(point) {
  const statisticColumn = title => ({title, value: row => estimateAt(row[title].at, point)[0],
    text: row => estimate(estimateAt(row[title].at, point))});
  const quantileColumn = probability => ({title: quantileName(probability),
    value: row => quantileAt(row, point, probability), text: row => quantileText(row, point, probability)});
  return table({noun: "results", rows: data.results.map(result => ({...model.quantity(result.name), ...result})),
    columns: [
    textColumn("name"), statisticColumn("mean"), statisticColumn("min"), ...askedProbabilities.map(quantileColumn),
    ...["max", "final", "count"].map(statisticColumn), textColumn("unit"), textColumn("kind"), textColumn("note")]});
}

export function figuresSection() {
  return data.results.length > 0 && section("Figures",
    remark("Mean, final and count are averaged over the runs, and ± gives the 95 % confidence interval.",
      "Min, max and the quantiles are over all runs together, and a quantile's interval is in brackets.",
      "A name has quantiles if the scenario asks for them under “statistics”."),
    atChosenPoint(figureTable));
}
