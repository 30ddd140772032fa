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
export const { functions, frames, samples } = profile;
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

// A sample stands for the stretch that ends at its time.
export function sampleStart(sample) {
  const length = profile.bytes ? 1 : samples.weight[sample];
  return Math.max(profile.start, samples.time[sample] - Math.max(length, samples.resolution));
}
