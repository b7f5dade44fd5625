// Starts the page, and hands each event to what deals with it.

import { drawFilters, drawHeader } from "./components/bars.js";
import { saveField } from "./components/fields.js";
import { drawGrid } from "./components/grid.js";
import { drawPane, isNarrow } from "./components/pane.js";
import { drawProgress } from "./components/progress.js";
import { drawUnsaved } from "./components/unsaved.js";
import { ACTIONS } from "./controls/actions.js";
import { addCase, addToList, decide } from "./controls/deciding.js";
import { actionOf } from "./controls/keys.js";
import { enlarge, focusGrid, goTo, pick } from "./controls/moving.js";
import { $ } from "./dom.js";
import { drafts, dropDraft, noteTyping, onDraftsChange, restoreDrafts } from "./drafts.js";
import { isFixing } from "./fixer/fixer.js";
import { complain, showStatus, wouldLoseWork } from "./server.js";
import { onChange, readAddress, setFilters, state, sync, view, writeAddress } from "./state.js";

const POLL_MS = 2000;
const REPEATING = ["previous", "next", "up", "down", "pageUp", "pageDown", "back", "forward"];
const ON_EVERY_TAB = ["tab", "undo", "redo", "theme", "help", "escape"];

let usingPointer = false;
let lastTrouble = "";

function draw() {
  if (!state.folder) return;
  drawHeader();
  if (state.tab === "progress") drawProgress();
  else drawFilters();
  drawPane();
  drawGrid();
  restoreDrafts();
}

function drawDrafts() {
  drawUnsaved();
  showStatus();
}

function onKeyInField(event, field) {
  if (event.key === "Escape") {
    if (field.dataset.draft) dropDraft(field.dataset.draft);
  } else if (event.key !== "Enter" || field.matches("select")) {
    return;
  } else if (field.dataset.newCase) {
    event.preventDefault();
    return addCase(field);
  } else if (field.matches(".adder")) {
    return addToList(field);
  } else if (field.id === "note") {
    decide("reject");
  } else if (field.dataset.path) {
    saveField(field);
  }
  event.preventDefault();
  focusGrid();
}

addEventListener("keydown", (event) => {
  usingPointer = false;
  // What is typed before a field has opened is text, and mustn't decide anything.
  if (!state.folder || state.openingField || $("help").open || isFixing() || event.isComposing) return;
  const { target } = event;
  if (target.matches("textarea, select, input:not([type=range])")) return onKeyInField(event, target);
  const name = actionOf(event);
  const isNative = target.matches("button")
    ? ["Enter", " "].includes(event.key)
    : target.matches("input") && REPEATING.includes(name);
  if (!name || isNative || (state.tab === "progress" && !ON_EVERY_TAB.includes(name))) return;
  event.preventDefault();
  if (!event.repeat || REPEATING.includes(name)) ACTIONS[name](null, event);
});

addEventListener("pointerdown", () => (usingPointer = true));
// After a click the keys must work at once, so the focus doesn't stay on what was clicked.
addEventListener("pointerup", ({ target }) => target.id === "scrubber" && focusGrid());

addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  const card = event.target.closest(".card");
  if (button) {
    if (usingPointer) focusGrid();
    ACTIONS[button.dataset.do](button, event);
  } else if (card && (event.ctrlKey || event.metaKey)) {
    pick(Number(card.dataset.index));
  } else if (card) {
    goTo(Number(card.dataset.index), event.shiftKey);
    if (!event.shiftKey && (isNarrow.matches || event.detail > 1)) enlarge(true);
  } else if (event.target === $("help")) {
    $("help").close();
  }
});

addEventListener("input", ({ target }) => {
  if (target.dataset.filter) {
    target.shown = target.value;
    setFilters({ ...view().filters, [target.dataset.filter]: target.value });
  } else if (target.matches("select[data-path]")) {
    saveField(target);
  } else if (target.dataset.draft) {
    noteTyping(target);
  }
  if (target.matches("select") && usingPointer) focusGrid();
});

// What has been refused once is sent again only by Enter.
const isWorthSending = (field) => field?.isConnected && !drafts.get(field.dataset?.draft)?.why;
const leave = (field) => {
  if (field?.dataset?.path && isWorthSending(field)) saveField(field);
};
addEventListener("focusout", ({ target }) => {
  leave(target);
  // A look at another window mustn't add half a question.
  if (target.dataset?.adds && isWorthSending(target) && document.hasFocus()) addToList(target);
  setTimeout(drawDrafts);
});
addEventListener("focusin", drawDrafts);
addEventListener("pagehide", () => leave(document.activeElement));
addEventListener("beforeunload", (event) => {
  leave(document.activeElement);
  if (wouldLoseWork()) event.preventDefault();
  if (state.folder) writeAddress();
});
addEventListener("hashchange", () => state.folder && readAddress());
// A poster that can't be made leaves its plain backdrop, not the browser's broken picture.
function hideBrokenPicture({ target }) {
  if (target.matches?.("img")) target.style.opacity = 0;
}
addEventListener("error", hideBrokenPicture, true);
$("grid").addEventListener("scroll", () => state.folder && drawGrid(), { passive: true });
new ResizeObserver(() => requestAnimationFrame(draw)).observe($("grid"));

async function troubleSyncing() {
  try {
    await sync();
    return "";
  } catch (error) {
    return error.message;
  }
}

async function poll() {
  const trouble = document.hidden && state.folder ? lastTrouble : await troubleSyncing();
  if (trouble && trouble !== lastTrouble) complain(trouble);
  else if (!trouble && lastTrouble) ACTIONS.dismiss();
  lastTrouble = trouble;
  setTimeout(poll, POLL_MS);
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
onChange(draw);
onDraftsChange(drawDrafts);
poll().then(focusGrid);
