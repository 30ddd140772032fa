// The sortable table of functions, narrowed by the search.

import { NONE, functions } from "./profile.js";
import { state, update, watch } from "./state.js";
import { VirtualList, byId, clamp, element, onKeys } from "./dom.js";
import { countsApply, tableColumns } from "./columns.js";

const ROW_HEIGHT = 22;

const grid = byId("functions");
const table = { columns: tableColumns(), sortedBy: 0, descending: true, ids: [] };

function isListed(id) {
  if (state.matches && !state.matches[id]) return false;
  return state.weights.total[id] > 0 || state.baseWeights?.total[id] > 0 ||
    (countsApply() && functions.calls[id] > 0);
}

function sortFunctions() {
  const { value } = table.columns[table.sortedBy];
  const keys = functions.name.map((name, id) => value(id));
  const { total } = state.weights;
  const sign = table.descending ? -1 : 1;
  table.ids = [...keys.keys()].filter(isListed)
    .sort((a, b) => (keys[a] === keys[b] ? total[b] - total[a] : keys[a] < keys[b] ? -sign : sign));

  grid.ariaRowCount = table.ids.length + 1;
  grid.querySelectorAll("[role=columnheader]").forEach((header, index) => {
    header.ariaSort = index !== table.sortedBy ? null : table.descending ? "descending" : "ascending";
  });
  if (state.selected === NONE) update({ selected: table.ids[0] ?? NONE });
}

function makeFunctionRow(index) {
  const id = table.ids[index];
  const cells = table.columns.map(({ cell }) => Object.assign(cell(id), { role: "gridcell" }));
  return element("div", {
    id: `function-${id}`,
    className: "row",
    role: "row",
    ariaRowIndex: index + 2,
    ariaSelected: id === state.selected,
    onclick: () => update({ selected: id }),
  }, ...cells);
}

export function startTable() {
  const rowBox = grid.querySelector(".rows");
  const list = new VirtualList(rowBox, ROW_HEIGHT, makeFunctionRow);
  const stepSelection = (step) => {
    const index = clamp(table.ids.indexOf(state.selected) + step, 0, table.ids.length - 1);
    update({ selected: table.ids[index] ?? state.selected });
    list.reveal(index);
  };
  const page = () => Math.floor(rowBox.clientHeight / ROW_HEIGHT);

  grid.querySelector(".heading").append(...table.columns.map(({ title, className, text }, index) => {
    const onclick = () => {
      table.descending = index === table.sortedBy ? !table.descending : !text;
      table.sortedBy = index;
      sortFunctions();
      rowBox.scrollTop = 0;
      list.draw();
    };
    return element("span", { className, role: "columnheader" }, element("button", { onclick }, title));
  }));

  watch(["weights", "matches"], sortFunctions);
  watch(["matches"], () => {
    rowBox.scrollTop = 0;
    if (state.matches?.[state.selected] === 0) stepSelection(-Infinity);
  });
  watch(["weights", "matches", "selected", "size", "theme"], () => list.draw(table.ids.length));
  watch(["selected"], () => {
    grid.setAttribute("aria-activedescendant", `function-${state.selected}`);
  });
  onKeys(grid, {
    ArrowUp: () => stepSelection(-1),
    ArrowDown: () => stepSelection(1),
    PageUp: () => stepSelection(-page()),
    PageDown: () => stepSelection(page()),
    Home: () => stepSelection(-Infinity),
    End: () => stepSelection(Infinity),
  });
}
