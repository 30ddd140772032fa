// The columns of the function table. Each has a title, a class, the value that
// it sorts by and the cell that it shows, both from a function's id.

import { fullName, functions, moduleName, profile } from "./profile.js";
import { state } from "./state.js";
import { element, span } from "./dom.js";
import { changeClass, formatAmount, formatChange, formatCount, formatShare } from "./format.js";
import { moduleColor, swatch } from "./colors.js";

export function shareCell(part, whole) {
  const cell = span("number share", formatShare(part, whole));
  cell.style.setProperty("--share", `${(100 * part) / (whole || 1)}%`);
  return cell;
}

export function functionCell(id) {
  return Object.assign(span("function", element("bdi", { dir: "ltr" }, functions.name[id])), { title: fullName(id) });
}

export function moduleCell(id) {
  const name = moduleName(id);
  const color = name && !profile.diff ? swatch(moduleColor(functions.module[id])) : "";
  return Object.assign(span("module", color, name), { title: name });
}

function weightColumns(title, key) {
  const value = (id) => state.weights[key][id];
  return [
    { title, className: "number", value, cell: (id) => span("number", formatAmount(value(id))) },
    { title: `${title} %`, className: "number", value, cell: (id) => shareCell(value(id), state.weights.sum) },
  ];
}

// Only a change that exceeds noise is coloured.
function changeColumn(title, key) {
  const change = (id) => state.weights[key][id] - state.baseWeights[key][id];
  const cell = (id) => {
    const noise = profile.diff[`${key}Noise`][id];
    const real = Math.abs(change(id)) > noise;
    const made = span(`number wide ${changeClass(real ? change(id) : 0)}`, formatChange(change(id)));
    made.title = `${real ? "Exceeds" : "Within"} the noise of ±${formatAmount(noise)}`;
    return made;
  };
  return { title, className: "number wide", value: (id) => Math.abs(change(id)), cell };
}

function numberColumn(title, value, format) {
  return { title, className: "number", value, cell: (id) => span("number", format(value(id))) };
}

// Counts cover the whole run, so they are withheld while a part is selected.
export function countsApply() {
  return state.activity === "any" && !state.range && !profile.threads[state.thread];
}

function callsColumn() {
  const calls = (id) => (countsApply() ? functions.calls[id] : null);
  return {
    title: "Calls",
    className: "number wide",
    value: (id) => calls(id) ?? -1,
    cell: (id) => span("number wide", formatCount(calls(id))),
  };
}

function callsChangeColumn() {
  const change = (id) => profile.diff.callsChange[id];
  return {
    title: "Calls change",
    className: "number wide",
    value: (id) => Math.abs(change(id)),
    cell: (id) => span("number wide", change(id) === null ? "" : formatChange(change(id), formatCount)),
  };
}

export function tableColumns() {
  const counted = (column) => column.some((calls) => calls !== null);
  const numbers = profile.diff ? [
    changeColumn("Self change", "self"),
    numberColumn("Before", (id) => state.baseWeights.self[id], formatAmount),
    numberColumn("After", (id) => state.weights.self[id], formatAmount),
    changeColumn("Total change", "total"),
    ...(counted(profile.diff.callsChange) ? [callsChangeColumn()] : []),
  ] : [
    ...weightColumns("Self", "self"),
    ...weightColumns("Total", "total"),
    ...(counted(functions.calls) ? [callsColumn()] : []),
  ];
  return [
    ...numbers,
    { title: "Function", className: "function", text: true, value: (id) => functions.name[id], cell: functionCell },
    { title: "Module", className: "module", text: true, value: moduleName, cell: moduleCell },
  ];
}
