// Numbers and times as text, and the ticks of axes.
import {data} from "./data.js";

export function number(value, digits = 5) {
  if (!Number.isFinite(value)) return Math.abs(value) === Infinity ? String(value) : "";
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(digits)).toExponential();
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

export const percent = (share, digits = 3) => Number.isFinite(share) ? `${number(100 * share, digits)} %` : "";

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;

// With an interval, both numbers end at the second digit of the margin.
export function estimate([value, margin]) {
  if (!(margin > Math.abs(value) * 1e-12 && margin < Infinity)) return number(value);
  const decimals = 1 - Math.floor(Math.log10(margin));
  if (Math.abs(decimals) <= 7) return [value, margin].map(x => x.toFixed(Math.max(decimals, 0))).join(" ± ");
  const digits = Math.floor(Math.log10(Math.abs(value))) + decimals + 1;
  return `${number(value, Math.max(digits, 2))} ± ${number(margin, 2)}`;
}

const DAY = 86400;
const TIME_UNITS = [["d", DAY], ["h", 3600], ["min", 60], ["s", 1]];

// A length of time, as in "2 d 6 h 30 min". A model whose time has no unit gets a plain number.
export function duration(time, inSeconds = data.inSeconds) {
  if (!inSeconds || time === 0) return number(time, 10);
  if (time < 0) return `-${duration(-time, inSeconds)}`;
  const decimals = Math.min(Math.max(6 - Math.floor(Math.log10(time)), 3), 100), words = [];
  let rest = Number(time.toFixed(decimals));
  for (const [name, size] of TIME_UNITS) {
    const count = size > 1 ? Math.floor(rest / size) : Number(rest.toFixed(decimals));
    if (count) words.push(`${count} ${name}`);
    rest -= count * size;
  }
  return words.join(" ");
}

function date(time) {
  const when = new Date(Math.round((data.epoch + time) * 1000));
  if (isNaN(when)) return duration(time);
  return when.toISOString().replace("T", " ").replace(/(:00)?\.000Z$|Z$/, "");
}

// The multiples of `step` within a range, counted from `origin`.
function multiples([low, high], step, origin = 0) {
  const first = Math.ceil((low - origin) / step - 1e-9), last = Math.floor((high - origin) / step + 1e-9);
  return Array.from({length: Math.min(last - first + 1, 100)}, (_, i) => origin + (first + i) * step);
}

function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find(factor => factor * power >= rough * (1 - 1e-9));
}

// At most about `count` round values within a range, each with its label.
export const ticks = (range, count, label = value => number(value, 14)) =>
  multiples(range, roundStep((range[1] - range[0]) / count)).map(value => [value, label(value)]);

function clockStep(rough) {
  if (rough > DAY / 2) return DAY * Math.max(roundStep(rough / DAY), 1);
  const steps = [2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
  return rough <= 1 ? roundStep(rough) : steps.find(step => step >= rough);
}

// Ticks on round times, as close together as their labels allow in `width` pixels.
function clockTicks(range, width, origin, label) {
  for (let count = width / 60; ; count /= 1.3) {
    const step = clockStep((range[1] - range[0]) / count);
    const found = multiples(range, step, origin).map(time => [time, label(time, step)]);
    if (found.length < 2 || found.every(([, text]) => 7 * text.length + 12 < width * step / (range[1] - range[0])))
      return found;
  }
}

// Reads "90" or "2 d 6h"; anything else is NaN.
function parseDuration(text) {
  let total = 0;
  const rest = text.replace(/([\d.]+(?:e[-+]?\d+)?)\s*(d|h|min|s)?/g, (_, count, unit) => {
    total += Number(count) * (unit ? new Map(TIME_UNITS).get(unit) : 1);
    return "";
  });
  return text.trim() && !rest.trim() ? total : NaN;
}

// A clock writes and reads times, and puts ticks on an axis of them.
export const secondsClock = {
  format: time => duration(time, true),
  parse: parseDuration,
  ticks: (range, width) => clockTicks(range, width, 0, time => duration(time, true)),
};

const plainClock = {format: duration, parse: parseDuration, ticks: (range, width) => ticks(range, width / 80)};

// Ticks on the first days of months, for a view of several months.
function monthTicks([from, to], width) {
  const monthOf = time => new Date((data.epoch + time) * 1000);
  const range = [from, to].map(monthOf).map(when => 12 * when.getUTCFullYear() + when.getUTCMonth());
  const rough = (range[1] - range[0]) * 70 / width;
  return multiples(range, [1, 2, 3, 6].find(step => step >= rough) || 12 * Math.ceil(roundStep(rough / 12)))
    .map(month => new Date(0).setUTCFullYear(0, month) / 1000 - data.epoch)
    .filter(time => time >= from).map(time => [time, date(time).slice(0, 7)]);
}

const calendarClock = {
  format: date,
  parse: text => /^\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(`${text.trim().replace(" ", "T")}${text.includes(":") ? "" : "T00:00"}Z`) / 1000 - data.epoch
    : parseDuration(text),
  ticks: (range, width) => range[1] - range[0] > 100 * DAY ? monthTicks(range, width)
    : clockTicks(range, width, -data.epoch % DAY, (time, step) => date(time).slice(...step >= DAY ? [0, 10] : [5])),
};

export const elapsedClock = data.inSeconds ? secondsClock : plainClock;
export const runClock = data.epoch === null ? elapsedClock : calendarClock;
