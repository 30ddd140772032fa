// Adds up the samples in the chosen thread and time range.

import { NONE, frames, functions, nodes, profile, sampleStart, samples } from "./profile.js";

// Sums nodes by a small integer key, counting each sample once a key however
// often it recurs in the stack. Nodes must be added in increasing order.
class Tally {
  constructor(keyCount, nodeTotal) {
    this.sum = new Float64Array(keyCount);
    this.coveredUntil = new Int32Array(keyCount);
    this.nodeTotal = nodeTotal;
  }

  add(key, node) {
    if (node < this.coveredUntil[key]) return;
    this.coveredUntil[key] = nodes.end[node];
    this.sum[key] += this.nodeTotal[node];
  }
}

// Time that no sample accounts for happened at no known time.
function shareInRange(sample, { from, to }) {
  const end = samples.time[sample];
  if (end === NONE) return 0;
  const start = sampleStart(sample);
  if (start >= end) return end >= from && end < to ? 1 : 0;
  return Math.max(0, Math.min(end, to) - Math.max(start, from)) / (end - start);
}

// The samples of a thread, or of all.
export function samplesOf(thread) {
  return profile.threads[thread] ?? { first: 0, end: samples.node.length };
}

// Self and total weight, by node and by function, from a column of weights.
export function weigh(column, thread = NONE, range = null) {
  const nodeSelf = new Float64Array(nodes.count);
  const { first, end } = samplesOf(thread);
  for (let sample = first; sample < end; sample++) {
    nodeSelf[samples.node[sample]] += column[sample] * (range ? shareInRange(sample, range) : 1);
  }

  const nodeTotal = nodeSelf.slice();
  for (let node = nodes.count - 1; node > 0; node--) {
    nodeTotal[nodes.parent[node]] += nodeTotal[node];
  }

  const self = new Float64Array(functions.name.length);
  const total = new Tally(self.length, nodeTotal);
  for (let node = 1; node < nodes.count; node++) {
    if (nodeTotal[node] === 0) {
      node = nodes.end[node] - 1;
      continue;
    }
    self[nodes.function[node]] += nodeSelf[node];
    total.add(nodes.function[node], node);
  }
  return { nodeSelf, nodeTotal, self, total: total.sum, sum: nodeTotal[0] };
}

// The weight of the samples whose stacks hold any of the flagged functions.
export function weighMatches(weights, matches) {
  let sum = 0;
  for (let node = 1; node < nodes.count;) {
    const matched = matches[nodes.function[node]];
    if (matched) sum += weights.nodeTotal[node];
    node = matched ? nodes.end[node] : node + 1;
  }
  return sum;
}

// Flags the nodes whose stacks hold a function.
export function nodesUnder(id) {
  const flags = new Uint8Array(nodes.count);
  let node = nodes.function.indexOf(id, 1);
  for (; node !== NONE; node = nodes.function.indexOf(id, nodes.end[node])) {
    flags.fill(1, node, nodes.end[node]);
  }
  return flags;
}

// The weight that passes between a function and each caller and callee.
export function weighNeighbours(weights, id) {
  const callers = new Tally(functions.name.length, weights.nodeTotal);
  const callees = new Tally(functions.name.length, weights.nodeTotal);
  for (let node = 1; node < nodes.count; node++) {
    const caller = nodes.function[nodes.parent[node]];
    if (caller === id) callees.add(nodes.function[node], node);
    if (nodes.function[node] === id && caller !== NONE) callers.add(caller, node);
  }
  return { callers: callers.sum, callees: callees.sum };
}

// A function's sampled lines, as { file, line, self, total }.
export function weighLines(weights, id) {
  const self = new Float64Array(frames.line.length);
  const total = new Tally(self.length, weights.nodeTotal);
  for (let node = 1; node < nodes.count; node++) {
    if (nodes.function[node] !== id) continue;
    self[nodes.frame[node]] += weights.nodeSelf[node];
    total.add(nodes.frame[node], node);
  }

  const lines = [];
  total.sum.forEach((sum, frame) => {
    if (sum === 0 || frames.line[frame] === 0) return;
    lines.push({ file: frames.file[frame], line: frames.line[frame], self: self[frame], total: sum });
  });
  return lines;
}
