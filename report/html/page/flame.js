// The flame graph: a canvas the size of its window, which draws the rows in view.

import { NONE, functions, profile } from "./profile.js";
import { state, update, watch } from "./state.js";
import { byId, clamp, freshContext, onKeys, revealRow, themeValue } from "./dom.js";
import { formatAmount } from "./format.js";
import { layOut, rootBox } from "./boxes.js";
import { changeColor, functionColor, matchColor, neutralColor } from "./colors.js";
import { hideTooltip, showTooltip, sidesOf } from "./tooltip.js";

const BOX_HEIGHT = 18;
const LABEL_MARGIN = 4;
const SCOPE = /^(\w+|\(anonymous namespace\))::/;
// Kept in view above the row where the graph first branches.
const TRUNK_ROWS = 4;
const TRUNK_SHARE = 0.9;

const flameWindow = byId("flame");
const flameCanvas = flameWindow.querySelector("canvas");
const flame = { root: null, zoomed: null, cursor: null, rows: [], width: 0 };

// A change shows fully when it is half of the box, and fades quickly where
// sampling alone could explain it.
function changeStrength(box) {
  const [before, after] = sidesOf(box);
  const size = Math.abs(after - before);
  if (size === 0) return 0;
  const noise = 3 * Math.sqrt(profile.diff.grain * (before + after));
  return Math.sign(after - before) * Math.min(1, (2 * size) / Math.max(before, after)) * Math.min(1, size / noise) ** 3;
}

function boxColor(box) {
  if (!box) return neutralColor();
  if (state.matches?.[box.function]) return matchColor();
  return profile.diff ? changeColor(changeStrength(box)) : functionColor(box.function);
}

// Of a name that does not fit, the outer namespaces go first.
function boxLabel(box, room) {
  if (room < 3) return "";
  let name = box.parent ? functions.name[box.function] : `all (${formatAmount(box.value)})`;
  while (name.length > room && SCOPE.test(name)) name = name.replace(SCOPE, "");
  return name.length <= room ? name : `${name.slice(0, room - 1)}…`;
}

function drawPlace(context, { box, x, width }, y, pen) {
  const faded = !box || box.depth < flame.zoomed.depth ||
    (state.matches && !state.matches[box.function]);
  const inner = width - Math.min(1, width / 4);
  context.globalAlpha = faded ? pen.fading : 1;
  context.fillStyle = boxColor(box);
  context.fillRect(x, y, inner, BOX_HEIGHT - 1);
  if (!box) return;

  context.globalAlpha = faded ? 0.75 : 1;
  const label = boxLabel(box, Math.floor((width - 2 * LABEL_MARGIN) / pen.letterWidth));
  if (label) {
    context.fillStyle = faded ? pen.outline : pen.text;
    context.fillText(label, x + LABEL_MARGIN, y + 12.5, width - 2 * LABEL_MARGIN);
  }
  if (box === pen.cursor || (box.parent && box.function === state.selected)) {
    context.lineWidth = box === pen.cursor ? 2 : 1;
    context.strokeRect(x + 0.5, y + 0.5, inner - 1, BOX_HEIGHT - 2);
  }
}

function drawFlame() {
  const { scrollTop, clientHeight } = flameWindow;
  const context = freshContext(flameCanvas, flame.width, clientHeight);
  context.font = `11px ${themeValue("mono")}`;
  // This turns ligatures off.
  context.textRendering = "optimizeSpeed";
  const pen = {
    text: themeValue("label"),
    outline: themeValue("text"),
    cursor: flameWindow.matches(":focus") ? flame.cursor : undefined,
    fading: Number(themeValue("fading")),
    letterWidth: context.measureText("m").width,
  };
  context.strokeStyle = pen.outline;

  const first = Math.floor(scrollTop / BOX_HEIGHT);
  flame.rows.slice(first, first + clientHeight / BOX_HEIGHT + 2).forEach((row, index) => {
    const y = (first + index) * BOX_HEIGHT - scrollTop;
    for (const place of row) drawPlace(context, place, y, pen);
  });
}

function growTree() {
  const sides = [state.weights, state.baseWeights];
  if (state.side === "before") sides.reverse();
  flame.root = rootBox(...sides, state.inverted);
  flame.cursor = null;
}

// A program's first twenty frames are often the same in every sample. If they
// would fill much of the window, it starts scrolled past them.
function topRow() {
  let trunk = flame.zoomed;
  while (trunk.children[0]?.value > TRUNK_SHARE * flame.zoomed.value) trunk = trunk.children[0];
  const windowRows = flameWindow.clientHeight / BOX_HEIGHT;
  if (trunk.depth < windowRows / 2) return 0;
  return Math.max(0, (flame.zoomed.parent ? flame.zoomed : trunk).depth - TRUNK_ROWS);
}

function layOutFlame() {
  const zoomed = flame.root.descend(state.zoom);
  const moved = zoomed.depth !== flame.zoomed?.depth || zoomed.view.inverted !== flame.zoomed.view.inverted;
  flame.zoomed = zoomed;
  flame.width = flameCanvas.parentElement.clientWidth;
  flame.rows = layOut(zoomed, flame.width);

  const top = topRow() * BOX_HEIGHT;
  const height = Math.max(flame.rows.length * BOX_HEIGHT, top + flameWindow.clientHeight);
  flameCanvas.style.height = `${flameWindow.clientHeight}px`;
  flameCanvas.parentElement.style.height = `${height}px`;
  if (moved) flameWindow.scrollTop = top;
}

function boxAt({ offsetX, offsetY }) {
  const row = flame.rows[Math.floor((offsetY + flameWindow.scrollTop) / BOX_HEIGHT)];
  return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.box;
}

function selectBox(box) {
  flame.cursor = box;
  if (box.function !== NONE) update({ selected: box.function });
}

function zoomTo(box) {
  hideTooltip();
  selectBox(box);
  update({ zoom: box.path });
}

// `choose` gets the cursor's box and returns the next, if there is one.
function moveCursor(choose) {
  const isShown = (box) => flame.rows[box.depth]?.find((place) => place.box === box);
  const from = flame.cursor && isShown(flame.cursor) ? flame.cursor : flame.zoomed;
  const next = choose(from);
  const { box, x } = (next && isShown(next)) ?? isShown(from);

  selectBox(box);
  revealRow(flameWindow, box.depth, BOX_HEIGHT);
  drawFlame();
  const { left, top } = flameCanvas.getBoundingClientRect();
  showTooltip(box, left + x, top + box.depth * BOX_HEIGHT - flameWindow.scrollTop + 4);
}

function boxBeside(box, step) {
  const boxes = flame.rows[box.depth].map((place) => place.box).filter(Boolean);
  return boxes[clamp(boxes.indexOf(box) + step, 0, boxes.length - 1)];
}

function boxBelow(box) {
  return box.depth < flame.zoomed.depth ? flame.rows[box.depth + 1][0].box : box.children[0];
}

export function startFlame() {
  const treeKeys = ["weights", "inverted", "side"];
  watch(treeKeys, growTree);
  watch([...treeKeys, "zoom", "size"], layOutFlame);
  watch([...treeKeys, "zoom", "size", "matches", "selected", "theme"], drawFlame);

  flameWindow.addEventListener("scroll", drawFlame);
  flameWindow.addEventListener("blur", () => {
    hideTooltip();
    drawFlame();
  });
  flameCanvas.addEventListener("pointerleave", hideTooltip);
  flameCanvas.addEventListener("pointermove", (event) => {
    const box = boxAt(event);
    if (box) showTooltip(box, event.clientX, event.clientY);
    else hideTooltip();
  });
  flameCanvas.addEventListener("click", (event) => {
    const box = boxAt(event);
    if (box) zoomTo(box);
  });
  onKeys(flameWindow, {
    ArrowUp: () => moveCursor((box) => box.parent),
    ArrowDown: () => moveCursor(boxBelow),
    ArrowLeft: () => moveCursor((box) => boxBeside(box, -1)),
    ArrowRight: () => moveCursor((box) => boxBeside(box, 1)),
    Enter: () => zoomTo(flame.cursor ?? flame.zoomed),
    Escape: () => zoomTo(flame.root),
  });
}
