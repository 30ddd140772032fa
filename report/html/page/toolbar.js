// The header, the health summary and the controls around the flame graph.

import { NONE, fullName, functions, profile } from "./profile.js";
import { state, update, watch } from "./state.js";
import { byId, clamp, definition, element, onKeys } from "./dom.js";
import { formatMoment } from "./format.js";
import { changeColor, moduleColor, swatch } from "./colors.js";
import { threadLabel } from "./timeline.js";

const LEGEND_LENGTH = 8;
const DIVIDER_STEP = 30;

function drawSummary() {
  document.title = `${profile.command} – sampler`;
  Object.assign(byId("command"), { textContent: profile.command, title: profile.command });
  byId("facts").append(...profile.facts.map((fact) => element("div", {}, ...definition(...fact))));
  byId("health").append(...profile.health.map((finding) => element("li", {}, finding)));
}

function drawLegend() {
  const [worse, better] = profile.bytes ? ["more", "less"] : ["slower", "faster"];
  const entries = profile.diff ?
    [[worse, changeColor(1)], ["unchanged", changeColor(0)], [better, changeColor(-1)]] :
    profile.modules.slice(0, LEGEND_LENGTH).map((name, module) => [name, moduleColor(module)]);
  byId("legend").replaceChildren(...entries.map(([name, color]) => element("li", {}, swatch(color), name)));
}

// A button for each choice that narrows the view, which undoes it.
function drawFilters() {
  const { thread, range, zoom } = state;
  const chip = (text, undo) =>
    element("button", { title: "Undo", onclick: () => update(undo) }, `${text} ×`);
  const moment = (time) => formatMoment(time, (range.to - range.from) / 20);
  byId("filters").replaceChildren(
    thread === NONE ? "" : chip(threadLabel(thread), { thread: NONE }),
    range ? chip(`${moment(range.from)} to ${moment(range.to)}`, { range: null }) : "",
    zoom.length > 0 ? chip("Zoomed", { zoom: [] }) : "");
}

// Buttons that set a key. Returns a function that switches between two.
function offerChoice(key, choices, alsoSet = () => ({})) {
  const choose = (value) => {
    if (value !== state[key]) update({ [key]: value, ...alsoSet() });
  };
  for (const [id, value] of Object.entries(choices)) {
    byId(id).onclick = () => choose(value);
    watch([key, "size"], () => {
      byId(id).ariaPressed = state[key] === value;
    });
  }
  return () => choose(Object.values(choices).find((value) => value !== state[key]));
}

function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    update({ theme: document.documentElement.dataset.theme });
  };
  setDark(system.matches);
  system.onchange = () => setDark(system.matches);
  byId("theme").onclick = () => setDark(state.theme !== "dark");
}

function startDivider() {
  const divider = byId("divider");
  const panes = byId("panes");
  const grow = (pixels) => {
    const most = panes.offsetHeight + byId("flame").offsetHeight - 90;
    panes.style.height = `${clamp(panes.offsetHeight + pixels, 0, most)}px`;
  };
  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = (event) => {
    if (divider.hasPointerCapture(event.pointerId)) grow(panes.getBoundingClientRect().top - event.clientY);
  };
  onKeys(divider, { ArrowUp: () => grow(DIVIDER_STEP), ArrowDown: () => grow(-DIVIDER_STEP) });
}

export function startToolbar() {
  drawSummary();
  startTheme();
  startDivider();
  watch(["theme", "size"], drawLegend);
  watch(["thread", "range", "zoom"], drawFilters);
  watch(["selected"], () => {
    Object.assign(byId("selected"), {
      textContent: functions.name[state.selected],
      title: fullName(state.selected),
    });
  });

  offerChoice("side", { before: "before", after: "after" });
  offerChoice("activity", { "any-time": "any", running: "running", waiting: "waiting" });
  const invert = offerChoice("inverted", { "top-down": false, inverted: true }, () => ({ zoom: [] }));
  const switchDetail = offerChoice("detail", { "show-neighbours": "neighbours", "show-source": "source" });
  byId("show-help").onclick = () => byId("help").showModal();
  onKeys(document.body, {
    "/": () => byId("search").select(),
    "?": () => byId("show-help").click(),
    i: invert,
    s: () => profile.diff || switchDetail(),
    t: () => byId("theme").click(),
  });
}
