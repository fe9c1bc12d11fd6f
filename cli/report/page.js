// The sections of the report, from `data`, `changes` and `holdings`, which report.c writes.
const STATISTICS = ["mean", "min", "max", "final", "count"];
const MOST_FIGURES = 6, MOST_SWEEPS = 24, MOST_HISTOGRAMS = 9, MOST_MARKER_LINES = 12;
const MOST_LANES = 40, MOST_BARS_IN_LANE = 60;

function section(title, explanation, ...content) {
  if (content.flat().some(Boolean))
    document.body.append(html("section", "", html("h2", "", title), html("p", "", explanation), ...content));
}

const listAt = (map, key) => map.get(key) ?? map.set(key, []).get(key);
const grid = cards => cards.length && html("div", "grid", cards);
const remark = text => text && html("small", "", ` ${text}`);
const card = ({name, unit, note}, content) =>
  html("div", "card", html("h3", "", name, remark([unit, note].filter(Boolean).join(" · "))), content);
const someOf = (shown, all, what) => shown < all ? ` These are the first ${shown} of ${all} ${what}.` : "";

// With an interval, both numbers end at the second digit of the margin.
function estimate([value, margin]) {
  if (!(margin > Math.abs(value) * 1e-12)) return value === null ? "" : number(value, 5);
  const decimals = 1 - Math.floor(Math.log10(margin));
  if (Math.abs(decimals) <= 7) return [value, margin].map(x => x.toFixed(Math.max(decimals, 0))).join(" ± ");
  return `${number(value, Math.max(Math.floor(Math.log10(Math.abs(value))) + decimals + 1, 2))} ± ${number(margin, 2)}`;
}

function timeTicks(range, count) {
  const units = data.inSeconds ? [[86400, " d"], [3600, " h"], [60, " min"], [1, " s"]] : [];
  return ticks(range, count, ...units.find(([size]) => range[1] - range[0] >= 3.5 * size) ?? []);
}

function overview() {
  document.title = `${data.title} · Orrery`;
  // What a model chose to tally, or to give a unit, leads. Two names for one signal show once.
  const interest = result => 2 * (result.points[0].count[0] !== null) + Boolean(result.unit);
  const distinct = new Map([...data.results].reverse().map(result => [JSON.stringify(result.points), result]));
  const leading = data.results.filter(result => distinct.get(JSON.stringify(result.points)) === result)
    .sort((a, b) => interest(b) - interest(a)).slice(0, MOST_FIGURES);
  const figure = ({name, unit, points}) => {
    const [value, margin] = estimate(points[0].mean).split(" ± ");
    return html("div", "card", html("h3", "", name), html("b", "", value || "–"),
      html("small", "", [margin ? `mean ± ${margin}` : "mean", unit].filter(Boolean).join(margin ? " " : ", ")));
  };
  fill(document.body, {}, [
    html("h1", "", data.title),
    html("p", "", `${data.headline} · Orrery ${data.version}`),
    [data.caveats, data.failure].map(text => text && html("p", "bad", text)),
    !data.points.length && html("div", "grid figures", leading.map(figure))]);
}

function figures() {
  const swept = data.points.length > 0;
  const rows = data.results.flatMap(({name, unit, note, points}) =>
    points.slice(0, data.points.length || 1).map((point, i) => [
      name, ...swept ? [data.points[i][0], estimate(point.difference)] : [],
      ...STATISTICS.map(statistic => estimate(point[statistic])), unit, note]));
  section("Figures",
    "Means over the runs, ± their 95 % confidence interval; min and max are over all runs." +
      someOf(data.results.length, data.resultCount, "names"),
    rows.length && table(["name", ...swept ? ["point", "mean less the first"] : [], ...STATISTICS, "unit", "note"], rows));
}

// A line for each setting of the other parameters, against the last one.
function sweepLines() {
  const numeric = data.points.every(([, x]) => x !== null), lines = new Map();
  data.points.forEach(([name, x], point) => {
    const others = numeric ? name.replace(/,?[^,]*$/, "") : "";
    listAt(lines, others).push({name, point, x: numeric ? x : point});
  });
  return [...lines].map(([name, points], i) =>
    ({name, points: points.sort((a, b) => a.x - b.x), style: `--line: hsl(${215 + 170 * i} 70% 48%)`}));
}

function sweepChart(result, statistic, lines) {
  const at = ({point}) => result.points[point][statistic], known = point => at(point)[0] !== null;
  const ends = point => [-1, 1].map(side => [point.x, at(point)[0] + side * at(point)[1]]);
  const all = lines.flatMap(line => line.points).filter(known);
  const axes = {x: padded(extent(all.map(point => point.x))), y: padded(extent(all.flatMap(ends).map(([, y]) => y)))};
  return all.length && card(result, chart(axes, (sx, sy) => lines.map(({points, style}) => svg("g", {style},
    path("line", points.map(point => [point.x, at(point)[0]]), sx, sy),
    points.filter(known).flatMap(point => [
      path("line", ends(point), sx, sy),
      svg("circle", {class: "bar", cx: sx(point.x), cy: sy(at(point)[0]), r: 3},
        tip(`${point.name}: ${estimate(at(point))}`))])))));
}

function sweeps() {
  if (!data.points.length) return;
  const lines = sweepLines(), parameter = data.points[0][0].split(", ").pop().split(" = ")[0];
  const choice = html("select", "", STATISTICS.map(name => html("option", "", name))), charts = html("div", "grid");
  choice.onchange = () => charts.replaceChildren(
    ...data.results.slice(0, MOST_SWEEPS).map(result => sweepChart(result, choice.value, lines)).filter(Boolean));
  choice.onchange();
  section("Sweep",
    `Against ${parameter}, with 95 % intervals. Later charts are of ${data.points[0][0]}.` +
      someOf(data.points.length, data.pointCount, "points"),
    html("p", "", choice, lines.map(({name, style}) => name && fill(html("span", "key", name), {style}, []))), charts);
}

const changeText = ([, kind, target, value, before, origin, text]) =>
  [kind, target, value !== null && `${number(before)} → ${number(value)}`, origin, text].filter(Boolean).join(" · ");

// One for each pixel that has events: lines while they are few, and otherwise notches along the top.
function markers([from, to], sx, top, bottom) {
  const pixels = new Map();
  for (const change of changes.filter(change => change && change[0] >= from && change[0] <= to)) {
    const x = Math.round(sx(change[0]));
    listAt(pixels, x).push(changeText(change));
  }
  const [y1, y2] = pixels.size > MOST_MARKER_LINES ? [0, top - 2] : [0, bottom];
  return [...pixels].map(([x, texts]) =>
    svg("line", {class: "marker", x1: x, x2: x, y1, y2}, tip(texts.slice(0, 8).join("\n"))));
}

function trendChart(trend, width) {
  const {spans} = trend, x = extent(spans.map(([time]) => time)), filled = spans.filter(span => span[3] !== null);
  const outline = [...filled.map(span => [span[0], span[3]]), ...filled.map(span => [span[0], span[4]]).reverse()];
  // A sparse signal, such as a laboratory's, shows as dots between its gaps.
  const first = spans.flatMap(([time, low, high], i) =>
    (spans[i - 1]?.[1] > (low + high) / 2 ? [high, low] : [low, high]).map(y => [time, y]));
  const axes = {x, y: padded(extent(outline.map(([, y]) => y))), xTicks: timeTicks(x, width / 80 | 0), width};
  return card(trend, chart(axes, (sx, sy, y1, y2) => [
    data.warmup > x[0] && svg("rect",
      {class: "warmup", x: sx(x[0]), y: y1, width: sx(Math.min(data.warmup, x[1])) - sx(x[0]), height: y2 - y1}),
    trend.runs > 1 && path("band", outline, sx, sy),
    ...markers(x, sx, y1, y2),
    path(trend.runs > 1 ? "line among" : "line", first, sx, sy),
    trend.runs > 1 && path("mean", spans.map(span => [span[0], span[5]]), sx, sy)]));
}

function trends() {
  const shown = data.trends.filter(trend => trend.spans.length), runs = shown[0]?.runs;
  const inPairs = [1, 2, 4].includes(shown.length);
  section("Trends",
    (runs > 1 ? `Blue: the first run. Orange: the mean of ${runs} runs. Band: their whole range. ` : "") +
      "Thinning keeps every peak of the recorded rows." + (data.warmup > 0 ? " Grey is the warm-up." : "") +
      (changes.length ? " Purple marks are events." : "") +
      someOf(data.trends.length, data.seriesCount, "series"),
    shown.length && html("div", inPairs ? "grid pairs" : "grid", shown.map(trend => trendChart(trend, inPairs ? 584 : 384))));
}

function histogramChart(named) {
  const {below, above, bins} = named.histogram, width = (named.histogram.hi - named.histogram.lo) / bins.length;
  // A bar that holds one whole number stands over it.
  const shift = width === 1 && named.spans?.every(span => Number.isInteger(span[1])) ? 0.5 : 0;
  const lo = named.histogram.lo - shift, hi = named.histogram.hi - shift;
  const range = i => shift ? number(lo + shift + i) : `${number(lo + i * width)} to ${number(lo + (i + 1) * width)}`;
  const total = bins.reduce((sum, weight) => sum + weight, below + above), shares = bins.map(weight => 100 * weight / total);
  const y = extent([0, ...shares]), outside = 100 * (below + above) / total;
  return card(outside ? {...named, note: `${number(outside, 2)} % lies outside`} : named,
    chart({x: [lo, hi], xTicks: ticks([lo, hi], Math.min(bins.length, 5)), y, yTicks: ticks(y, 5, 1, " %")}, (sx, sy) => shares.map((share, i) =>
      svg("rect", {class: "bar", x: sx(lo + i * width), y: sy(share), width: 0.92 * (sx(lo + width) - sx(lo)), height: sy(0) - sy(share)},
        tip(`${range(i)}: ${number(share, 3)} %`)))));
}

function histograms() {
  const varies = named => named.histogram?.bins.filter(Boolean).length > 1;
  const asked = data.results.filter(result => result.histogram?.bins.some(Boolean));
  const others = data.trends
    .filter(trend => varies(trend) && !trend.name.endsWith(".utilization") && !asked.some(({name}) => name === trend.name))
    .map(trend => ({...trend, note: "first run"}));
  section("Histograms", "Those that the scenario asks for are of all runs; the others are of the first run's rows.",
    grid([...asked, ...others.slice(0, Math.max(MOST_HISTOGRAMS - asked.length, 0))].map(histogramChart)));
}

// Pairs grants with releases, and gives each holding the first lane of its resource that is free.
function holdingBars() {
  const bars = [], open = new Map(), lanes = new Map();
  for (const record of holdings) {
    if (!record || bars.at(-1)?.turn > MOST_BARS_IN_LANE) return {bars, end: bars.at(-1)?.from, cut: true};
    const [time, kind, resource, units, instance, actor] = record, key = `${instance} ${resource}`;
    const gains = kind === "grant" || kind === "hold";
    if (gains && !open.has(key)) {
      const used = listAt(lanes, resource);
      const free = used.findIndex(bar => bar.to <= time), lane = free < 0 ? used.length : free;
      used[lane] = {resource, lane, actor, from: time, held: 0, turn: (used[lane]?.turn ?? 0) + 1};
      bars.push(used[lane]);
      open.set(key, used[lane]);
    }
    const bar = open.get(key);
    if (bar && (bar.held += gains ? units : -units) <= 0 && open.delete(key)) bar.to = time;
  }
  return {bars, end: data.time};
}

function gantt() {
  const {bars, end, cut} = holdingBars(), laneOf = bar => `${bar.resource.slice(-40)} ${bar.lane + 1}`;
  if (!bars.length) return;
  const all = [...new Set(bars.map(laneOf))].sort(new Intl.Collator("en", {numeric: true}).compare);
  const lanes = all.slice(0, MOST_LANES), x = extent([bars[0].from, end]);
  const axes = {x, y: [lanes.length - 0.5, -0.5], width: 1190, height: 28 + 20 * lanes.length, xTicks: timeTicks(x, 10),
    yTicks: lanes.map((name, i) => [i, name])};
  section("Resources",
    `Who held what in the first run${cut ? ", at its start" : ""}.` + someOf(lanes.length, all.length, "lanes"),
    html("div", "card", chart(axes, (sx, sy) => bars.filter(bar => lanes.includes(laneOf(bar))).map(bar =>
      svg("rect", {class: bar.turn % 2 ? "bar" : "bar other", x: sx(bar.from), y: sy(lanes.indexOf(laneOf(bar))) - 7, rx: 2,
        width: Math.max(sx(Math.min(bar.to ?? end, end)) - sx(bar.from) - 0.5, 0.5), height: 14},
      tip(`${bar.actor}: ${number(bar.from, 6)} to ${number(bar.to, 6)}`))))));
}

function events() {
  const rows = changes.filter(Boolean).map(([time, kind, target, value, before, origin, text]) =>
    [number(time, 10), kind, target, estimate([before]), estimate([value]), origin, text]);
  section("Events", `Of the first run.${changes.includes(null) ? " The rest are in events.csv." : ""}`,
    rows.length && table(["time", "kind", "target", "old", "new", "origin", "text"], rows));
}

function branch({name, note, dt, parts, children, childCount}) {
  const facts = [dt && `dt: ${dt}`, ...Object.entries(parts).map(([part, count]) => `${part}: ${count}`), note];
  return html("li", "", html("b", "", name ?? data.title), remark(facts.filter(Boolean).join(" · ")),
    html("ul", "", children.map(branch), childCount > children.length && html("li", "", `${childCount - children.length} more`)));
}

overview();
sweeps();
trends();
gantt();
histograms();
figures();
events();
section("Environments", "Children share their parent's timeline.", html("div", "card scroll tree", html("ul", "", branch(data.tree))));
section("Hand-over", "How the first run reached its starting state.",
  data.start && html("div", "card", `${data.start[0].toUpperCase()}${data.start.slice(1)}.`));
