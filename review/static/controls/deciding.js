// Verdicts, regenerating, changes to lists, and taking any of them back.

import { newQuestion } from "../components/case.js";
import { newSubject } from "../components/clip.js";
import { changeList, valueAt } from "../components/fields.js";
import { $, counted } from "../dom.js";
import { reporting, sending } from "../drafts.js";
import { complain, post, save, tell } from "../server.js";
import { changed, current, kind, reveal, state, sync, view } from "../state.js";
import { saveStep, takeLastStep } from "../steps.js";
import { focusGrid, goTo } from "./moving.js";

const DECIDED = { keep: "Kept", reject: "Rejected" };
const WRITTEN = { case: "Regenerated", questions: "Wrote the questions of", stale: "Wrote the stale texts of" };
const UNDONE = {
  keep: "keeping",
  reject: "rejecting",
  restore: "restoring",
  fix: "fixing",
  split: "splitting",
  correct: "correcting",
  confirm: "confirming",
  regenerate: "regenerating",
};

const isBusy = (rowKind, id) => state.busy.has(`${rowKind} ${id}`);

// A rejection takes the reason that was typed. It also overrules slow work that is under way on its card.
export function decide(verdict) {
  if (!current()) return;
  const rowKind = kind();
  const { picked, list } = view();
  const targets = picked.size ? list.filter((id) => picked.has(id)) : [current().id];
  const restores =
    rowKind === "clip" && verdict === "keep" && targets.some((id) => !state.rows.clip.get(id).written);
  const name = targets.length > 1 ? counted(targets.length, rowKind) : (current().name ?? targets[0]);
  if (verdict === "keep" && targets.some((id) => isBusy(rowKind, id))) {
    return complain(`${name} is still being written. Keep it once that is done.`);
  }
  const reason = verdict === "reject" ? $("note") : null;
  const note = reason?.value ?? "";
  const sent = sending(reason);
  if (reason) reason.value = "";
  const task = async (send) => {
    const { refused } = await reporting(sent, send("verdict", { kind: rowKind, targets, verdict, note }));
    if (refused.length) complain(`${counted(refused.length, rowKind)} couldn't be restored. ${refused[0]}`);
    else tell(`${restores ? "Restored" : DECIDED[verdict]} ${name}`);
    await sync();
  };
  const done = restores ? saveInBackground(rowKind, targets, "Restoring…", task) : saveStep(task);
  goTo(list.indexOf(targets.at(-1)) + 1);
  const next = current().id;
  done.then((worked) => {
    if (!worked && state.tab === rowKind && current()?.id === next) reveal(rowKind, targets[0]);
  });
}

// Work that takes seconds, during which other items can be reviewed.
async function saveInBackground(rowKind, targets, label, task, lasting) {
  for (const id of targets) state.busy.set(`${rowKind} ${id}`, label);
  changed();
  const worked = await saveStep(task, { beside: true, lasting });
  for (const id of targets) state.busy.delete(`${rowKind} ${id}`);
  changed();
  return worked;
}

// Without a `part` it writes what is stale, or else the questions.
export function regenerate(part) {
  const target = state.tab === "case" && current()?.id;
  if (!target || isBusy("case", target)) return;
  saveInBackground("case", [target], "Writing…", async (send) => {
    const asked = part ?? (state.rows.case.get(target).stale ? "stale" : "questions");
    const { refused } = await send("regenerate", { target, part: asked });
    if (refused.length) complain(`${target}: ${refused.join(" ")}`);
    else tell(`${WRITTEN[asked]} ${target}`);
    await sync();
  });
}

export function confirmTexts(button) {
  const target = current().id;
  saveStep(async (send) => {
    await send("confirm", { target, parts: button.dataset.parts.split(" ") });
    tell("Confirmed");
    await sync();
  });
}

// Takes back the last key press. If its work is still under way, that ends first.
export function undo() {
  const steps = takeLastStep();
  const [last] = steps;
  if (last?.lasting) return complain(last.lasting);
  if (last?.slow) tell("It is undone as soon as it has finished");
  const task = async () => {
    if (last && !(await last.done)) return;
    await showUndone(await post("undo", { steps: steps.map(({ id }) => id).filter(Boolean) }));
  };
  save(task, { beside: last?.slow });
}

export const undoHere = () => {
  const only = [state.detail.kind, state.detail.id];
  save(async () => showUndone(await post("undo", { only })));
};

export const redo = () => saveStep(async (send) => showUndone(await send("undo", { redo: true })));

async function showUndone({ kind: rowKind, target, action, count }) {
  await sync();
  const name = count > 1 ? counted(count, rowKind) : (state.rows[rowKind].get(target)?.name ?? target);
  tell(action === "undo" ? `Redid the last step on ${name}` : `Undid ${UNDONE[action]} ${name}`);
  if (state.rows[rowKind].has(target)) reveal(rowKind, target);
}

export function rejectClip() {
  const clip = state.rows.clip.get(current()?.clip);
  if (!clip) return;
  saveStep(async (send) => {
    await send("verdict", { kind: "clip", targets: [clip.id], verdict: "reject" });
    tell(`Rejected ${clip.name}, and with it its cases`);
    await sync();
  });
  const { list, index } = view();
  const next = list.findIndex((id, at) => at > index && state.rows.case.get(id).clip !== clip.id);
  if (next >= 0) goTo(next);
}

export function addCase(input) {
  const clip = input.dataset.newCase;
  const text = input.value.trim();
  const [rowKind, from] = [kind(), current().id];
  if (!text) return;
  const sent = sending(input);
  input.value = "";
  focusGrid();
  const task = async (send) => {
    const { case: id } = await reporting(sent, send("add", { clip, text }));
    await sync();
    tell(`Added ${id}`);
    if (state.tab === rowKind && current()?.id === from) reveal("case", id);
  };
  saveInBackground(rowKind, [from], "Writing…", task, "Adding a case can't be undone. Reject the case instead.");
}

export function addToList(input) {
  const path = input.dataset.adds;
  const text = input.value.trim();
  const isSubject = path === "caption.subjects";
  const grown = (list) => [...list, isSubject ? newSubject(text) : newQuestion(text, list)];
  if (!text) return;
  input.value = "";
  changeList(input, path, grown, "Added");
}

export function remove(button) {
  const { list, at } = button.dataset;
  const key = (entry) => entry.id ?? entry.name;
  const removed = key(valueAt(state.detail.row, list)[at]);
  const without = (entries) =>
    entries.filter((entry, index) => index !== Number(at) || key(entry) !== removed);
  changeList(button, list, without, "Removed");
}
