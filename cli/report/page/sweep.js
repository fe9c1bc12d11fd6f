// The results that vary over a sweep, against one of its parameters.
import {askedProbabilities, data, estimateAt, listAt, mainStatistic, pointName, rangeOf} from "./data.js";
import {quantileAt, quantileIntervalAt} from "./data.js";
import {axes, colour, padded, responsive, swatch} from "./chart.js";
import {card, cardList, controls, fill, html, remark, section, selectInto, svg, tooltip} from "./dom.js";
import {quantileName} from "./figures.js";
import {counted, estimate, secondsClock, ticks} from "./format.js";
import {model} from "./model.js";

const MOST_CURVES = 16, MOST_MARKED_POINTS = 400, MOST_SCATTERED_POINTS = 2000;

// Each measure gives its name for a result, and a value and margin at a point. A quantile gives its interval.
function sweepMeasures() {
  const statistic = (title, nameFor = () => title) =>
    ({title, nameFor, at: (result, point) => estimateAt(result[nameFor(result)].at, point)});
  return [statistic("mean", mainStatistic), ...["min", "max", "final", "count"].map(name => statistic(name)),
    ...askedProbabilities.map(probability =>
      ({title: quantileName(probability), nameFor: () => quantileName(probability),
      at: (result, point) => [quantileAt(result, point, probability), NaN,
        quantileIntervalAt(result, point, probability)]}))];
}

// Numbers and lengths of time keep their scale. Anything else is spaced evenly, in its written order.
function parameterAxis(parameter) {
  const settings = data.points.map(point => point[parameter]);
  if (settings.every(({value}) => value !== null)) {
    const timed = settings.some(({text}) => /\d ?(ms|s|min|h|d|w|y)$/.test(text)),
      places = settings.map(({value}) => value);
    const xTicks = (range, width) => timed ? secondsClock.ticks(range, width)
      : ticks(range, Math.min(width / 60, places.every(Number.isInteger) ? range[1] - range[0] : Infinity));
    return {places, x: padded(rangeOf(places)), xTicks, joined: true};
  }
  const labels = [...new Set(settings.map(({text}) => text))];
  const xTicks = (_, width) => {
    const every = Math.ceil(labels.length * 50 / width), room = Math.floor(width * every / labels.length / 7);
    return labels.map((label, i) => [i, label.length > room ? `${label.slice(0, room - 1)}…` : label])
      .filter(([i]) => i % every === 0);
  };
  return {places: settings.map(({text}) => labels.indexOf(text)), x: [-0.5, labels.length - 0.5], xTicks};
}

// A curve for each setting of the other parameters.
function sweepCurves(parameter, {places}) {
  const curves = new Map();
  data.points.forEach((settings, point) => listAt(curves,
    settings.map(({text}, i) => `${data.swept[i]} = ${text}`).filter((_, i) =>
      i !== parameter).join(", ")).push(point));
  return [...curves].map(([name, points], i) => ({name, paint: colour(i), dashed: i >= MOST_CURVES / 2,
    points: points.sort((a, b) => places[a] - places[b])}));
}

function sweepChart(valueAt, {places, x, xTicks, joined}, curves) {
  const known = ({points}) => points.filter(point => Number.isFinite(valueAt(point)[0])), all = curves.flatMap(known);
  const ends = point => {
    const [value, margin, interval = [value - margin, value + margin]] = valueAt(point);
    return interval.map(end => isNaN(end) ? value : end);
  };
  const y = padded(rangeOf(all.flatMap(ends)));
  return responsive(width => axes({width, height: 180, x, y, xTicks}, ({sx, sy}) => curves.map(curve => {
    const at = (point, value = valueAt(point)[0]) => `${sx(places[point])} ${sy(value)}`, points = known(curve);
    return points.length > 0 && svg("g", {class: "curve", style: `color: ${curve.paint}`},
      joined && svg("path", {class: curve.dashed ? "dashed" : "", d: `M${points.map(point => at(point)).join("L")}`}),
      svg("path", {d: points.map(point => `M${ends(point).map(end => at(point, end)).join("L")}`).join("")}),
      (all.length <= MOST_MARKED_POINTS || !joined) && points.map(point =>
        svg("circle", {cx: sx(places[point]), cy: sy(valueAt(point)[0]), r: 3.5},
          tooltip(`${pointName(point)}: ${estimate(valueAt(point))}`))));
  })));
}

function sweepCards(measure, parameter) {
  // Where listed points seldom agree in the other parameters, there are no curves to draw.
  const along = parameterAxis(parameter), joined = sweepCurves(parameter, along);
  const scattered = joined.length > 1 && joined.length > data.points.length / 2;
  const axis = scattered ? {...along, joined: false} : along, everyPoint = data.points.map((_, point) => point);
  const all = scattered ? [{paint: colour(0), points: everyPoint.slice(0, MOST_SCATTERED_POINTS)}] : joined;
  const curves = all.slice(0, MOST_CURVES);
  const varying = data.results.filter(result => {
    const [low, high] = rangeOf(data.points.map((_, point) => measure.at(result, point)[0]));
    return high - low > 1e-12 * Math.abs(high);
  });
  const alike = data.results.length - varying.length;
  return [
    all.length > 1 && html("div", "legend",
      curves.map(({name, paint, dashed}) => html("span", "", swatch(paint, dashed ? "┅" : "━"), name))),
    cardList({items: varying, noun: "results that vary", size: 9, columns: "three", render: result =>
      card({name: result.name, unit: model.quantity(result.name).unit,
        note: `${measure.nameFor(result)} against ${data.swept[parameter]}`},
      sweepChart(point => measure.at(result, point), axis, curves))}),
    remark(alike > 0 && `Left out: ${counted(alike, "result")} for which this is missing or the same at every point.`,
      scattered && "The other parameters differ from point to point; point at one to read them.",
      scattered && everyPoint.length > MOST_SCATTERED_POINTS && `These are the first ${MOST_SCATTERED_POINTS} points.`,
      all.length > curves.length && `These are the first ${curves.length} of ${all.length} curves.`)];
}

export function sweepSection() {
  if (!data.swept.length || !data.results.length) return null;
  const measures = sweepMeasures(), chosen = {measure: 0, parameter: data.swept.length - 1}, content = html("div");
  const draw = () => fill(content, sweepCards(measures[chosen.measure], chosen.parameter));
  const choice = (label, key, options) => selectInto(chosen, key, label, options, draw);
  return section("Sweep",
    remark("Bars give 95 % confidence intervals.", data.points.length < data.pointCount &&
      `The page has the first ${data.points.length} of ${data.pointCount} points; summary.json has them all.`),
    controls(choice("Statistic", "measure", measures.map(({title}) => title)),
      choice("against", "parameter", data.swept)),
    draw());
}
