// What report.c wrote into the page. payload.c describes the block of numbers.
export const data = JSON.parse(document.getElementById("data").textContent);

let block;
const unpacked = new WeakMap();

// This must finish before anything is unpacked.
export async function loadBlock() {
  const text = atob(document.getElementById("block").textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  block = new Uint8Array(await new Response(stream).arrayBuffer());
}

// The numbers that a reference stands for.
export function unpack(reference) {
  if (unpacked.has(reference)) return unpacked.get(reference);
  const [offset, count, kept] = reference;
  const numbers = new Float64Array(count), bytes = new Uint8Array(numbers.buffer);
  for (let k = 0; k < kept; k++)
    for (let i = 0; i < count; i++) bytes[8 * i + 7 - k] = block[offset + k * count + i];
  unpacked.set(reference, numbers);
  return numbers;
}

// A value and the half-width of its 95 % interval, from a reference to such pairs for each sweep point.
export const estimateAt = (reference, point) => [...unpack(reference).subarray(2 * point, 2 * point + 2)];

// The quantile that the scenario asked of a result, or NaN.
export function quantileAt(result, point, probability) {
  const {probabilities = [], quantiles = []} = result.distributions[point] || {};
  const value = quantiles[probabilities.indexOf(probability)];
  return typeof value === "number" ? value : NaN;
}

// Its 95 % interval. An end that is not known is NaN.
export function quantileIntervalAt(result, point, probability) {
  const {probabilities = [], intervals = []} = result.distributions[point] || {};
  return (intervals[probabilities.indexOf(probability)] || [null, null]).map(end => end === null ? NaN : end);
}

// All the probabilities of those quantiles, in order.
export const askedProbabilities = [...new Set(data.results.flatMap(
  result => Object.values(result.distributions).flatMap(each => each.probabilities)))].sort((a, b) => a - b);

// A result that is worked out at the end of a run has no mean within the run.
export const mainStatistic = result => unpack(result.mean.at).some(Number.isFinite) ? "mean" : "final";

// A listed point may leave a name out.
export const pointName = point => data.points[point].map(({text}, i) => text && `${data.swept[i]} = ${text}`)
  .filter(Boolean).join(", ") || "as written";

// Says which run the trends and events are of.
export const firstRunName = `run ${data.firstRun}${data.swept.length ? ` at ${pointName(0)}` : ""}`;

// The list under a key of a map, which is added if need be.
export const listAt = (map, key) => map.get(key) || map.set(key, []).get(key);

// The index of the last of the sorted numbers that is at most `value`, or -1.
export function lastAtMost(sorted, value) {
  let low = 0, high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// The least and greatest finite numbers. With none, the first is above the second.
export function rangeOf(...lists) {
  let low = Infinity, high = -Infinity;
  for (const list of lists) {
    for (const value of list) {
      if (value < low && value > -Infinity) low = value;
      if (value > high && value < Infinity) high = value;
    }
  }
  return [low, high];
}
