// Finds the functions that match the search box, and their share of the weight.

import { functions } from "./profile.js";
import { state, update, watch } from "./state.js";
import { byId, onKeys } from "./dom.js";
import { formatCount, formatShare } from "./format.js";
import { weighMatches } from "./measure.js";

// Names such as "operator[]" and "f(int" are also looked for as they stand.
// Case matters only if the query has a capital.
function matcherFor(query) {
  const exact = query !== query.toLowerCase();
  const contains = (name) => (exact ? name : name.toLowerCase()).includes(query);
  // As a pattern, "[unsampled]" would match nearly everything.
  if (/^\[[^\]]*\]?$/.test(query)) return contains;
  try {
    const pattern = new RegExp(query, exact ? "" : "i");
    return (name) => contains(name) || pattern.test(name);
  } catch {
    return contains;
  }
}

function findMatches() {
  const matches = matcherFor(state.query);
  update({ matches: state.query ? Uint8Array.from(functions.name, matches) : null });
}

function drawMatched() {
  const { matches } = state;
  const weights = state.side === "before" ? state.baseWeights : state.weights;
  if (!matches) {
    byId("matched").value = "";
    return;
  }
  const count = matches.filter((matched, id) => matched && weights.total[id] > 0).length;
  const share = formatShare(weighMatches(weights, matches), weights.sum);
  byId("matched").value = `${share} matched, in ${formatCount(count)} function${count === 1 ? "" : "s"}`;
}

export function startSearch() {
  const input = byId("search");
  watch(["query"], findMatches);
  watch(["matches", "weights", "side"], drawMatched);
  input.addEventListener("input", () => update({ query: input.value }));
  onKeys(input, {
    Enter: () => byId("functions").focus(),
    Escape: () => {
      input.value = "";
      update({ query: "" });
      byId("flame").focus();
    },
  });
}
