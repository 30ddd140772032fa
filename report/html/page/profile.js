// The data that report/html/ writes into the page.
//
// Stacks are one tree, listed in preorder with the root at 0. So a node's
// descendants are the nodes from it up to its `end`, and a parent precedes
// its children. Times are in nanoseconds.

export const profile = {
  // A comparison has none of these.
  threads: [],
  arcs: [],
  ...JSON.parse(document.getElementById("profile").textContent),
};
export const { functions, frames } = profile;
export const NONE = -1;

function linkNodes({ toParent, frame }) {
  const count = frame.length;
  const parent = new Int32Array(count).fill(NONE);
  const end = new Int32Array(count);
  const functionOf = new Int32Array(count).fill(NONE);

  end[0] = count;
  for (let node = count - 1; node > 0; node--) {
    parent[node] = node - toParent[node];
    end[node] ||= node + 1;
    end[parent[node]] ||= end[node];
    functionOf[node] = frames.function[frame[node]];
  }
  return { count, parent, end, frame, function: functionOf };
}

export const nodes = linkNodes(profile.nodes);

export function moduleName(id) {
  return profile.modules[functions.module[id]] ?? "";
}

export function fullName(id) {
  return functions.fullName[id] ?? functions.name[id];
}

// A sample stands for the stretch from its start to its time.
function placeSamples({ timeSteps = [], weight, resolution }) {
  const time = new Float64Array(timeSteps.length);
  const start = new Float64Array(timeSteps.length);
  for (let sample = 0, now = 0; sample < time.length; sample++) {
    time[sample] = now += timeSteps[sample];
    start[sample] = Math.max(profile.start, now - Math.max(profile.bytes ? 1 : weight[sample], resolution));
  }
  return { time, start };
}

export const samples = { ...profile.samples, ...placeSamples(profile.samples) };
export const anyWaiting = Boolean(samples.waiting?.includes(1));
