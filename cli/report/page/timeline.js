// Charts against time. Those on one timeline zoom and pan together, and share a cursor.
import {data, rangeOf, unpack} from "./data.js";
import {axes, responsive} from "./chart.js";
import {button, controls, fill, html, svg, withAttributes} from "./dom.js";
import {runClock} from "./format.js";

export class Timeline {
  constructor([from, to], clock, warmup = 0) {
    const whole = to > from ? [from, to] : [from, from + 1];
    Object.assign(this, {whole, view: whole, cursor: null, clock, warmup, charts: new Set(), onView: () => {}});
  }

  // Asks for the charts to be drawn again, or with `cursorOnly` only their cursors and read-outs.
  refresh(cursorOnly = false) {
    if (!this.pending) {
      requestAnimationFrame(() => {
        const action = this.pending.cursorOnly ? "readOut" : "redraw";
        this.pending = null;
        for (const chart of this.charts) if (chart.isConnected) chart[action]();
      });
    }
    this.pending = {cursorOnly: cursorOnly && (!this.pending || this.pending.cursorOnly)};
  }

  show(from, to) {
    const [start, end] = this.whole, length = Math.min(Math.max(to - from, 1e-10 * Math.abs(end)), end - start);
    const left = Math.min(Math.max(from, start), end - length);
    if (to > from) this.view = [left, left + length];
    this.onView();
    this.refresh();
  }

  sees(time) {
    return time !== null && time >= this.view[0] && time <= this.view[1];
  }

  // Keeps the cursor where it is on the screen, or else the middle.
  zoom(factor) {
    const [from, to] = this.view, fixed = this.sees(this.cursor) ? this.cursor : (from + to) / 2;
    this.show(fixed + (from - fixed) * factor, fixed + (to - fixed) * factor);
  }

  pan(share) {
    const [from, to] = this.view;
    this.show(from + share * (to - from), to + share * (to - from));
  }

  // Moves the cursor, and the view too if the cursor would be outside it.
  point(time) {
    if (!Number.isFinite(time)) return;
    this.cursor = Math.min(Math.max(time, this.whole[0]), this.whole[1]);
    const half = (this.view[1] - this.view[0]) / 2;
    if (!this.sees(this.cursor)) this.show(this.cursor - half, this.cursor + half);
    this.refresh(true);
  }
}

let sharedTimeline;

// The timeline of the runs.
export function runTimeline() {
  if (!sharedTimeline) {
    const times = unpack(data.trend.times), start = data.resumed && times.length ? times[0] : 0;
    const [, end] = rangeOf([start, data.end], times, data.bands ? unpack(data.bands.times) : []);
    sharedTimeline = new Timeline([start, end], runClock, data.warmup);
  }
  return sharedTimeline;
}

export function timeControls(timeline) {
  const field = (label, changed) => {
    const input = Object.assign(html("input", "time"), {onchange: () => changed(timeline.clock.parse(input.value))});
    return [html("label", "", label, input), input];
  };
  const [from, fromInput] = field("From", time =>
    timeline.show(time, time < timeline.view[1] ? timeline.view[1] : timeline.whole[1]));
  const [to, toInput] = field("to", time =>
    timeline.show(time > timeline.view[0] ? timeline.view[0] : timeline.whole[0], time));
  timeline.onView = () => {
    [fromInput.value, toInput.value] = timeline.view.map(time => timeline.clock.format(time));
  };
  timeline.onView();
  return controls(from, to, field("Read at", time => timeline.point(time))[0],
    button("+", () => timeline.zoom(0.5), "Zoom in"), button("−", () => timeline.zoom(2), "Zoom out"),
    button("←", () => timeline.pan(-0.5), "Earlier"), button("→", () => timeline.pan(0.5), "Later"),
    button("All", () => timeline.show(...timeline.whole), "Show the whole run"));
}

// `step` gives the time of the row after or before a time.
function handleKeys(chart, timeline, step) {
  chart.onkeydown = event => {
    const move = direction => {
      if (event.shiftKey) timeline.pan(direction / 4);
      else timeline.point(timeline.sees(timeline.cursor) ? step(timeline.cursor, direction) : timeline.view[0]);
    };
    const action = {
      "ArrowLeft": () => move(-1), "ArrowRight": () => move(1),
      "Home": () => timeline.point(timeline.view[0]), "End": () => timeline.point(timeline.view[1]),
      "+": () => timeline.zoom(0.5), "=": () => timeline.zoom(0.5), "-": () => timeline.zoom(2),
      "0": () => timeline.show(...timeline.whole),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

// Dragging selects a time to zoom to, or with Shift pans. `drag` holds the selection meanwhile.
function handlePointer(chart, timeline) {
  const shareAt = event => {
    const {left, right} = chart.frame, x = event.clientX - chart.getBoundingClientRect().left;
    return Math.min(Math.max((x - left) / (right - left), 0), 1);
  };
  const timeAt = share => timeline.view[0] + share * (timeline.view[1] - timeline.view[0]);
  chart.onpointerdown = event => {
    if (event.button !== 0) return;
    chart.drag = {share: shareAt(event), time: timeAt(shareAt(event)), pans: event.shiftKey};
    chart.setPointerCapture(event.pointerId);
    timeline.point(chart.drag.time);
  };
  chart.onpointermove = event => {
    if (chart.drag && chart.drag.pans) {
      timeline.pan(chart.drag.share - shareAt(event));
      chart.drag.share = shareAt(event);
    }
    timeline.point(timeAt(shareAt(event)));
  };
  chart.onpointerup = chart.onpointercancel = event => {
    const {drag} = chart, ends = drag && [drag.time, timeAt(shareAt(event))];
    chart.drag = null;
    if (event.type === "pointerup" && drag && Math.abs(shareAt(event) - drag.share) > 0.01)
      timeline.show(...rangeOf(ends));
    timeline.refresh(true);
  };
  chart.ondblclick = () => timeline.show(...timeline.whole);
  chart.addEventListener("wheel", event => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    timeline.zoom(event.deltaY > 0 ? 1.25 : 0.8);
  }, {passive: false});
}

// `layout(view)` gives the chart's `height`, `y` and optional `yTicks`, and `draw(frame)` for its marks.
// `read(time, pixel)` gives the read-out, where `pixel` is the time that one pixel spans.
export function timeChart({timeline, label, layout, read, step}) {
  const cursor = svg("rect", {class: "cursor"}), readout = html("div", "readout");
  const chart = responsive(width => {
    const {draw, ...shape} = layout(timeline.view);
    const picture = axes({width, x: timeline.view, xTicks: timeline.clock.ticks, ...shape}, frame => [
      timeline.warmup > timeline.view[0] && svg("rect", {class: "warmup", x: frame.left, height: frame.bottom,
        width: Math.min(frame.sx(timeline.warmup), frame.right) - frame.left}),
      draw(frame), cursor]);
    chart.frame = picture.frame;
    chart.readOut();
    return picture;
  });
  chart.readOut = () => {
    if (!chart.frame) return;
    const {sx, left, right, bottom} = chart.frame, [from, to] = timeline.view, seen = timeline.sees(timeline.cursor);
    const time = seen ? timeline.cursor : to, [start, end] = rangeOf([time, chart.drag ? chart.drag.time : time]);
    withAttributes(cursor, {x: sx(start) - 0.5, width: seen ? sx(end) - sx(start) + 1 : 0, height: bottom});
    cursor.classList.toggle("selecting", end > start);
    readout.setAttribute("aria-live", document.activeElement === chart ? "polite" : "off");
    fill(readout, read(time, (to - from) / (right - left)));
  };
  timeline.charts.add(withAttributes(chart, {tabindex: 0, role: "application", "aria-label": label}));
  handleKeys(chart, timeline, step);
  handlePointer(chart, timeline);
  return html("div", "timed", chart, readout);
}

export const TIME_HELP = "Point to read values, drag to zoom, Shift-drag to pan, and double-click to see all. " +
  "By keyboard: arrows read row by row, Shift-arrows pan, + and − zoom, and 0 shows all.";
