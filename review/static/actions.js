// Everything that a key or a button does.

import { newQuestion } from "./case.js";
import { newSubject } from "./clip.js";
import { $, counted } from "./dom.js";
import { changeList, editFirstField, valueAt } from "./fields.js";
import { cardsPerPage, columns } from "./grid.js";
import { isNarrow } from "./pane.js";
import { nextMask, nextSpeed, step, togglePlay } from "./player.js";
import { complain, dismiss, post, save, tell } from "./server.js";
import { changed, current, isOpen, isReviewed, kind, moved, reveal, setFilters, state, sync, view, whenLoaded } from "./state.js";

const UNDONE = { keep: "keeping", reject: "rejecting", restore: "restoring", correct: "correcting", regenerate: "regenerating" };

// With `extend`, everything between the card where it began and this one is picked.
export function goTo(index, extend = false) {
  const own = view();
  const to = Math.max(0, Math.min(own.list.length - 1, index));
  own.anchor = extend ? (own.anchor ?? own.index) : null;
  own.picked = new Set(extend ? own.list.slice(Math.min(own.anchor, to), Math.max(own.anchor, to) + 1) : []);
  own.index = to;
  moved();
}

export function pick(index) {
  const own = view();
  if (!own.picked.size) own.picked.add(current().id);
  if (!own.picked.delete(own.list[index])) own.picked.add(own.list[index]);
  own.index = index;
  moved();
}

export function enlarge(on = !document.body.matches(".enlarged")) {
  document.body.classList.toggle("enlarged", on);
  changed();
  focusGrid();
}

export function focusGrid() {
  document.activeElement?.blur();
  $(state.tab === "progress" ? "progress" : "grid").focus({ preventScroll: true });
}

export function judge(verdict, note = "") {
  if (!current()) return;
  const [of, { picked, list }] = [kind(), view()];
  const targets = picked.size ? list.filter((id) => picked.has(id)) : [current().id];
  const restores = of === "clip" && verdict === "keep" && targets.some((id) => !state.rows.clip.get(id).written);
  const name = targets.length > 1 ? counted(targets.length, of) : (current().name ?? targets[0]);
  const task = async () => {
    const { refused } = await post("verdict", { kind: of, targets, verdict, note });
    if (refused.length) complain(`${counted(refused.length, of)} couldn't be restored. ${refused[0]}`);
    else tell(`${restores ? "Restored" : verdict === "keep" ? "Kept" : "Rejected"} ${name}`);
    await sync();
  };
  const done = restores ? slowly(of, targets, "Restoring…", task) : save(task);
  goTo(list.indexOf(targets.at(-1)) + 1);
  const next = current().id;
  done.then((worked) => !worked && state.tab === of && current()?.id === next && reveal(of, targets[0]));
}

// Work that takes seconds, during which other items can be reviewed.
async function slowly(of, targets, label, task) {
  for (const id of targets) state.busy.set(`${of} ${id}`, label);
  changed();
  const worked = await save(task, { beside: true });
  for (const id of targets) state.busy.delete(`${of} ${id}`);
  changed();
  return worked;
}

function regenerate(part) {
  const target = state.tab === "case" && current()?.id;
  if (!target || state.busy.has(`case ${target}`)) return;
  slowly("case", [target], "Writing…", async () => {
    await post("regenerate", { target, part });
    tell(part === "case" ? `Regenerated ${target}` : `Wrote the questions of ${target}`);
    await sync();
  });
}

function undo(options) {
  save(async () => {
    const { kind: of, target, action, count } = await post("undo", options);
    await sync();
    const name = count > 1 ? counted(count, of) : (state.rows[of].get(target)?.name ?? target);
    tell(options.redo ? `Redid the last step on ${name}` : `Undid ${UNDONE[action]} ${name}`);
    if (state.rows[of].has(target)) reveal(of, target);
  });
}

function rejectClip() {
  const clip = state.rows.clip.get(current()?.clip);
  if (!clip) return;
  save(async () => {
    await post("verdict", { kind: "clip", targets: [clip.id], verdict: "reject" });
    tell(`Rejected ${clip.name}, and with it its cases`);
    await sync();
  });
  const { list, index } = view();
  const next = list.findIndex((id, at) => at > index && state.rows.case.get(id).clip !== clip.id);
  if (next >= 0) goTo(next);
}

function nextOpen() {
  const { list, index } = view();
  const onward = [...list.slice(index + 1), ...list.slice(0, index + 1)].map((id) => state.rows[kind()].get(id));
  const found = onward.find((row) => row.flagged || (row.included && !isReviewed(row)));
  if (found) goTo(list.indexOf(found.id));
  else tell("Everything here is reviewed");
}

function cross() {
  const row = current();
  if (row && kind() === "case") reveal("clip", row.clip);
  else if (row) browse("case", { clip: row.id });
}

function browse(tab, filters) {
  state.tab = tab;
  if (filters) setFilters(filters);
  else moved();
  if (isNarrow.matches && !filters?.clip) enlarge(false);
  focusGrid();
}

async function edit(focus) {
  if (isNarrow.matches) enlarge(true);
  if (!isOpen()) {
    state.openingField = true;
    await whenLoaded();
    state.openingField = false;
  }
  focus();
}

export function addToList(input) {
  const [path, text] = [input.dataset.adds, input.value.trim()];
  const isSubject = path === "caption.subjects";
  const grown = (list) => [...list, isSubject ? newSubject(text) : newQuestion(text, list)];
  if (!text) return;
  input.value = "";
  changeList(input, path, grown, "Added").then((worked) => worked || (input.value = text));
}

function remove(button) {
  const { list, at } = button.dataset;
  const key = (it) => it.id ?? it.name;
  const doomed = key(valueAt(state.detail.row, list)[at]);
  const without = (items) => items.filter((it, index) => index !== Number(at) || key(it) !== doomed);
  changeList(button, list, without, "Removed");
}

function theme() {
  const root = document.documentElement;
  const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  localStorage.theme = root.dataset.theme = now === "dark" ? "light" : "dark";
}

const by = (count) => (_, event) => goTo(view().index + count(), event?.shiftKey);
const perRow = () => (document.body.matches(".enlarged") ? 1 : columns());

// Each is given the button that was pressed, if any, and the event.
export const ACTIONS = {
  previous: by(() => -1),
  next: by(() => 1),
  up: by(() => (view().index < perRow() ? 0 : -perRow())),
  down: by(perRow),
  pageUp: by(() => -cardsPerPage()),
  pageDown: by(cardsPerPage),
  first: by(() => -Infinity),
  last: by(() => Infinity),
  nextOpen,
  pickAll: () => ((view().picked = new Set(view().list)), changed()),
  keep: () => judge("keep"),
  reject: () => judge("reject"),
  note: () => edit(() => $("note")?.focus()),
  rejectClip,
  regenerate: () => regenerate("case"),
  questions: () => regenerate("questions"),
  undo: () => undo({}),
  redo: () => undo({ redo: true }),
  undoHere: () => undo({ only: [state.detail.kind, state.detail.id] }),
  edit: () => edit(editFirstField),
  editQuestions: () => edit(() => document.querySelector(".doubted textarea, #secondary:not(:has(.doubted)) textarea")?.focus()),
  remove,
  play: togglePlay,
  back: () => step(-1),
  forward: () => step(1),
  speed: nextSpeed,
  mask: () => (nextMask(), changed()),
  before: () => ((state.before = !state.before), changed()),
  enlarge: () => enlarge(),
  cross,
  tab: (button, event) => browse(button?.dataset.to ?? ["clip", "case", "progress"][event.key - 1]),
  browse: (button) => browse(button.dataset.to, JSON.parse(button.dataset.filters)),
  show: (button) => setFilters({ ...view().filters, show: button.dataset.to }),
  unfilter: () => setFilters({}, current()?.id),
  search: () => (enlarge(false), $("search").select()),
  escape: () => (dismiss(), view().picked.size ? goTo(view().index) : enlarge(false)),
  theme,
  help: () => $("help").showModal(),
  dismiss,
};
