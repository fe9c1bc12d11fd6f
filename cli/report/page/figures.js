// The table of every result.
import {askedProbabilities, data, estimateAt, quantileAt} from "./data.js";
import {atChosenPoint, remark, section} from "./dom.js";
import {estimate, number, percent} from "./format.js";
import {model} from "./model.js";
import {table, textColumn} from "./table.js";

export const quantileName = probability => `${percent(probability, 10)} quantile`;

function figureTable(point) {
  const statisticColumn = title => ({title, value: row => estimateAt(row[title].at, point)[0],
    text: row => estimate(estimateAt(row[title].at, point))});
  const quantileColumn = probability => ({title: quantileName(probability),
    value: row => quantileAt(row, point, probability), text: row => number(quantileAt(row, point, probability))});
  return table({noun: "results", rows: data.results.map(result => ({...model.quantity(result.name), ...result})),
    columns: [
    textColumn("name"), statisticColumn("mean"), statisticColumn("min"), ...askedProbabilities.map(quantileColumn),
    ...["max", "final", "count"].map(statisticColumn), textColumn("unit"), textColumn("kind"), textColumn("note")]});
}

export function figuresSection() {
  return data.results.length > 0 && section("Figures",
    remark("Mean, final and count are averaged over the runs, and ± gives the 95 % confidence interval.",
      "Min, max and the quantiles are over all runs together.",
      "A name has quantiles if the scenario asks for them under “statistics”."),
    atChosenPoint(figureTable));
}
