// Histograms: those that the scenario asks for, and one of each recorded name that varies.
import {data, firstRunName, rangeOf, unpack} from "./data.js";
import {axes, colour, responsive} from "./chart.js";
import {atChosenPoint, card, cardList, fill, html, remark, section, svg, withAttributes} from "./dom.js";
import {quantileName} from "./figures.js";
import {number, percent, ticks} from "./format.js";
import {recordedLine} from "./lines.js";
import {model} from "./model.js";

const MOST_BARS = 200;

// Each bar has its edges, its share of the whole, and the share that lies below its upper edge.
function barsOf({range: [low, high], outside: [below, above], bins: reference}) {
  const bins = unpack(reference), sum = weights =>
    weights.reduce((a, b) => a + b, 0), total = sum(bins) + below + above;
  const merged = Math.ceil(bins.length / MOST_BARS), edge = i => low + (high - low) * Math.min(i / bins.length, 1);
  const bars = [];
  for (let i = 0, cumulative = below / total; i < bins.length; i += merged) {
    const share = sum(bins.subarray(i, i + merged)) / total;
    bars.push({from: edge(i), to: edge(i + merged), share, cumulative: cumulative += share});
  }
  return {bars, total, merged, below: below / total, above: above / total};
}

// With `whole`, each bar holds one whole number, and stands over it.
function histogramChart(name, bars, quantiles, whole) {
  const shift = whole ? 0.5 : 0, x = [bars[0].from - shift, bars[bars.length - 1].to - shift];
  const y = [0, 1.08 * rangeOf(bars.map(bar => bar.share))[1] || 1];
  const readout = withAttributes(html("div", "readout"), {"aria-live": "polite"});
  let chosen = -1;
  const chart = responsive(width => {
    const xTicks = range => ticks(range, Math.min(width / 70, whole ? bars.length : Infinity));
    return axes({width, height: 160, x, y, xTicks, yTicks: ticks(y, 4, percent)}, ({sx, sy, top, bottom}) => [
      bars.map(({from, to, share}, i) => svg("rect", {class: i === chosen ? "bar chosen" : "bar",
        style: `color: ${colour(0)}`, x: sx(from - shift), width: 0.92 * (sx(to) - sx(from)), y: sy(share),
        height: sy(0) - sy(share)})),
      quantiles.map(value => svg("line", {class: "quantile", x1: sx(value), x2: sx(value), y1: top, y2: bottom}))]);
  });
  const choose = index => {
    chosen = Math.min(Math.max(index, 0), bars.length - 1);
    const {from, to, share, cumulative} = bars[chosen];
    fill(readout, html("b", "", whole ? number(from, 15) : `${number(from, 10)} to ${number(to, 10)}`),
      html("output", "", percent(share)), `${percent(cumulative)} up to here`);
    chart.redraw();
  };
  chart.onpointermove = event => {
    const {left, right} = chart.firstChild.frame, at = event.clientX - chart.getBoundingClientRect().left;
    choose(Math.floor((at - left) / (right - left) * bars.length));
  };
  chart.onkeydown = ({key}) => key.match(/^Arrow(Left|Right)$/) ? choose(chosen + (key === "ArrowLeft" ? -1 : 1))
    : true;
  return [withAttributes(chart, {tabindex: 0, role: "application", "aria-label": `Histogram of ${name}`}), readout];
}

function histogramCard({name, histogram, source, probabilities = [], quantiles = [], fromRows}) {
  const heading = {name, unit: model.quantity(name).unit, note: source};
  if (!histogram) return card(heading, remark("It is left out to keep the page small. summary.json has it."));
  const {bars, total, merged, below, above} = barsOf(histogram);
  if (!(total > 0) || !bars.length) return card(heading, remark("There were no values."));
  const whole = fromRows && bars[0].to - bars[0].from === 1 && recordedLine(name).low.every(Number.isInteger);
  return card(heading, histogramChart(name, bars, quantiles.filter(value => value !== null), whole), remark(
    probabilities.map((probability, i) => `${quantileName(probability)}: ${number(quantiles[i])}.`).join(" "),
    below > 0 && `${percent(below)} lies below the bins.`, above > 0 && `${percent(above)} lies above the bins.`,
    merged > 1 && `Each bar is ${merged} bins.`));
}

function histogramsAt(point) {
  const asked = data.results.map(({name, distributions}) => ({name, source: "all runs", ...distributions[point]}))
    .filter(({histogram}) => histogram !== undefined);
  const names = new Set(asked.map(({name}) => name));
  const others = data.series
    .map((name, i) => ({name, histogram: data.trend.series[i].histogram, source: `run ${data.firstRun}`,
      fromRows: true}))
    .filter(({name, histogram}) => point === 0 && histogram && !names.has(name) && data.status !== "failed");
  return {items: [...asked, ...others], size: Math.max(asked.length, 6)};
}

export function histogramsSection() {
  return histogramsAt(0).items.length > 0 && section("Histograms",
    remark("Those that the scenario asks for are of all runs. The others show the share of time after the",
      `warm-up, from ${data.trend.rowsInSpan > 1 ? "a sample of " : ""}the rows of ${firstRunName}.`,
      "Point, or use the arrow keys, to read a bar and the share up to it."),
    atChosenPoint(point => cardList({...histogramsAt(point), noun: "histograms", columns: "three",
      render: histogramCard})));
}
