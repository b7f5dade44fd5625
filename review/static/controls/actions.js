// What each key and button does, by name.

import { editFirstField } from "../components/fields.js";
import { cardsPerPage, columns } from "../components/grid.js";
import { nextMask, nextSpeed, step, togglePlay } from "../components/player.js";
import { $ } from "../dom.js";
import { dropDraft, fieldOf } from "../drafts.js";
import { openFixer } from "../fixer/fixer.js";
import { dismiss } from "../server.js";
import { changed, current, reveal, setFilters, state, view } from "../state.js";
import { confirmTexts, decide, redo, regenerate, rejectClip, remove, undo, undoHere } from "./deciding.js";
import { browse, cross, edit, enlarge, goTo, nextOpen } from "./moving.js";

function theme() {
  const root = document.documentElement;
  const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  localStorage.theme = root.dataset.theme = now === "dark" ? "light" : "dark";
}

function pickAll() {
  view().picked = new Set(view().list);
  changed();
}

function mask() {
  nextMask();
  changed();
}

function before() {
  state.before = !state.before;
  changed();
}

function search() {
  enlarge(false);
  $("search").select();
}

function escape() {
  dismiss();
  if (view().picked.size) goTo(view().index);
  else enlarge(false);
}

function openDraft(button) {
  const [rowKind, id] = JSON.parse(button.dataset.of);
  reveal(rowKind, id);
  edit(() => fieldOf(button.dataset.of)?.focus());
}

const moveBy = (count) => (_, event) => goTo(view().index + count(), event?.shiftKey);
const perRow = () => (document.body.matches(".enlarged") ? 1 : columns());

// Each is given the button that was pressed, if any, and the event.
export const ACTIONS = {
  previous: moveBy(() => -1),
  next: moveBy(() => 1),
  up: moveBy(() => (view().index < perRow() ? 0 : -perRow())),
  down: moveBy(perRow),
  pageUp: moveBy(() => -cardsPerPage()),
  pageDown: moveBy(cardsPerPage),
  first: moveBy(() => -Infinity),
  last: moveBy(() => Infinity),
  nextOpen,
  pickAll,
  keep: () => decide("keep"),
  reject: () => decide("reject"),
  note: () => edit(() => $("note")?.focus()),
  rejectClip,
  regenerate: () => regenerate("case"),
  questions: () => regenerate("questions"),
  refresh: () => regenerate(),
  confirmTexts,
  fix: openFixer,
  undo,
  redo,
  undoHere,
  openDraft,
  dropDraft: (button) => dropDraft(button.dataset.of),
  edit: () => edit(editFirstField),
  editQuestions: () =>
    edit(() => document.querySelector(".doubted textarea, #secondary:not(:has(.doubted)) textarea")?.focus()),
  addCase: () => edit(() => document.querySelector("[data-new-case]")?.focus()),
  remove,
  play: togglePlay,
  back: () => step(-1),
  forward: () => step(1),
  speed: nextSpeed,
  mask,
  before,
  enlarge: () => enlarge(),
  cross,
  tab: (button, event) => browse(button?.dataset.to ?? ["clip", "case", "progress"][event.key - 1]),
  browse: (button) => browse(button.dataset.to, JSON.parse(button.dataset.filters)),
  show: (button) => setFilters({ ...view().filters, show: button.dataset.to }),
  unfilter: () => setFilters({}, current()?.id),
  search,
  escape,
  theme,
  help: () => $("help").showModal(),
  dismiss,
};
