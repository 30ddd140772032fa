// Describes the flame graph's box under the pointer or the keyboard's cursor.

import { NONE, fullName, functions, moduleName, profile } from "./profile.js";
import { state } from "./state.js";
import { byId, clamp, definition, element } from "./dom.js";
import { changeClass, formatAmount, formatChange, formatGrowth, formatShare } from "./format.js";

const tooltip = byId("tooltip");

// A box's weight before and after, in a comparison.
export function sidesOf(box) {
  return state.side === "after" ? [box.other, box.value] : [box.value, box.other];
}

function comparisonLines(box) {
  const [before, after] = sidesOf(box);
  const change = `${formatChange(after - before)} (${formatGrowth(before, after)})`;
  return [
    definition("Before", formatAmount(before)),
    definition("After", formatAmount(after)),
    definition("Change", change, changeClass(after - before)),
  ];
}

function weightLines(box) {
  const { self, total, sum } = state.weights;
  const line = (term, value) => definition(term, `${formatAmount(value)} (${formatShare(value, sum)})`);
  if (box.function === NONE) return [line("Total", box.value)];
  return [
    line("This frame", box.value),
    line("Function, total", total[box.function]),
    line("Function, self", self[box.function]),
  ];
}

export function showTooltip(box, x, y) {
  const lines = profile.diff ? comparisonLines(box) : weightLines(box);
  const name = functions.name[box.function] ?? "all";
  const full = fullName(box.function) ?? name;
  const module = moduleName(box.function);
  if (module) lines.push(definition("Module", module));
  tooltip.replaceChildren(
    element("h3", {}, name),
    element("p", { className: "muted" }, name.startsWith(full) ? "" : full),
    element("dl", {}, ...lines.flat()));
  tooltip.hidden = false;

  const below = y + 18;
  const fits = below + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${clamp(x + 12, 4, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${fits ? below : y - tooltip.offsetHeight - 18}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}
