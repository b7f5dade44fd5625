// Fixing the open clip by hand. The dialog stays until the new video is written, so nothing set in it is lost.

import { $, fill } from "../dom.js";
import { complain, get, tell } from "../server.js";
import { current, kind, state, sync } from "../state.js";
import { saveStep } from "../steps.js";
import { dragged, fitted, pointIn } from "./boxes.js";
import { drawForm, drawPlayhead } from "./form.js";
import { closeSource, openSource, playhead, showFrame, togglePlay } from "./frames.js";

const SMALLEST_MARK = 4;
const SHORTEST_DRAG = 4; // In the screen's pixels. A click mustn't replace the crop.
const LONG_STEP = 10;

const dialog = $("fixer");
let target, limits, fix, untouched;
let isMarking = false;
let isSaving = false;

export const isFixing = () => dialog.open;
const hasChanges = () => dialog.open && JSON.stringify(fix) !== untouched;
const draw = () => drawForm(fix, limits, isMarking);

export async function openFixer() {
  const id = kind() === "case" ? current()?.clip : current()?.id;
  if (!id || state.openingField) return;
  state.openingField = true; // Until it is open, its keys mustn't decide anything.
  try {
    const [{ row }, found] = await Promise.all([get("clip", { id }), get("limits", { id })]);
    [target, limits, isMarking] = [id, found, false];
    const marks = row.overlays.filter((overlay) => overlay.action === "inpainted");
    fix = { first: row.start_frame, last: row.end_frame - 1, splitAt: null, crop: row.crop, marks };
    untouched = JSON.stringify(fix);
    fill($("fixer-title"), `Fix ${state.rows.clip.get(id).name}`);
    fill($("fixer-says"));
    const loop = () => [fix.first, fix.last];
    openSource(id, row.fps, limits.frames, loop, () => drawPlayhead(fix, limits));
    draw();
    dialog.showModal();
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) togglePlay();
  } catch (error) {
    complain(`This clip can't be fixed. ${error.message}`);
  } finally {
    state.openingField = false;
  }
}

async function submit() {
  dialog.focus(); // Takes in a number that is being typed.
  isSaving = $("fixer-body").inert = true;
  fill($("fixer-says"), fix.marks.length ? "Painting the text out…" : "Writing the video…");
  $("fixer-says").className = "busy";
  const { first, last, splitAt, crop, marks } = fix;
  const asked = { target, start_frame: first, end_frame: last + 1, split_at: splitAt, crop, marks };
  await saveStep(async (send) => {
    try {
      const { id } = await send("fix", asked);
      dialog.close();
      await sync();
      tell(id ? `${splitAt === null ? "Fixed" : "Split"} ${state.rows.clip.get(target).name}` : "Nothing changed");
    } catch (error) {
      fill($("fixer-says"), `Not saved. ${error.message}`);
      $("fixer-says").className = "bad";
      throw error;
    }
  });
  isSaving = $("fixer-body").inert = false;
}

function setEnds(first, last) {
  const wasWhole = (mark) => mark.start_frame <= fix.first && mark.end_frame > fix.last;
  for (const mark of fix.marks.filter(wasWhole)) Object.assign(mark, { start_frame: first, end_frame: last + 1 });
  Object.assign(fix, { first, last });
  if (fix.splitAt <= first || fix.splitAt > last) fix.splitAt = null;
}

const setFirst = (frame) => setEnds(frame, Math.max(frame, fix.last));
const setLast = (frame) => setEnds(Math.min(frame, fix.first), frame);
const stepBy = (count) => (event) => showFrame(playhead.frame + count * (event.shiftKey ? LONG_STEP : 1));

function here(action) {
  return () => {
    showFrame(playhead.frame);
    action(playhead.frame);
  };
}

const ACTIONS = {
  play: togglePlay,
  back: stepBy(-1),
  forward: stepBy(1),
  toFirst: () => showFrame(fix.first),
  toLast: () => showFrame(fix.last),
  first: here(setFirst),
  last: here(setLast),
  split: here((frame) => {
    const isInside = fix.first < frame && frame <= fix.last;
    fix.splitAt = isInside && frame !== fix.splitAt ? frame : null;
  }),
  whole: () => {
    const [width, height] = limits.size;
    fix.crop = fitted({ x: 0, y: 0, width, height }, limits.size, limits.smallest_side);
  },
  mark: () => (isMarking = !isMarking),
  unmark: (event) => fix.marks.splice(Number(event.target.closest("[data-at]").dataset.at), 1),
  save: submit,
  cancel: () => dialog.close(),
};

const KEYS = {
  ...{ " ": "play", ",": "back", "<": "back", arrowleft: "back", ".": "forward", ">": "forward" },
  ...{ arrowright: "forward", home: "toFirst", end: "toLast", i: "first", o: "last", s: "split", t: "mark" },
  enter: "save",
};

function takeTyped(input) {
  const [name, part, end] = input.dataset.sets.split(".");
  const number = Math.round(input.valueAsNumber);
  const frame = Math.max(0, Math.min(limits.frames - 1, number));
  input.shown = input.value; // The next drawing then shows what was made of it.
  if (end === "solid") fix.marks[part].solid = input.checked;
  else if (Number.isNaN(number)) fix.splitAt = name === "splitAt" ? null : fix.splitAt;
  else if (name === "crop") fix.crop = fitted({ ...fix.crop, [part]: number }, limits.size, limits.smallest_side);
  else {
    if (end === "first") fix.marks[part].start_frame = frame;
    else if (end === "last") fix.marks[part].end_frame = frame + 1;
    else if (name === "splitAt") fix.splitAt = frame;
    else if (name === "first") setFirst(frame);
    else setLast(frame);
    showFrame(frame);
  }
  draw();
}

function startDrag(down) {
  const picture = $("fixer-picture");
  const from = pointIn(picture, down, limits.size);
  let mark = fix.marks[down.target.closest("[data-box]")?.dataset.box];
  const [across, high] = limits.size;
  const fillsTheFrame = fix.crop.width >= across - 1 && fix.crop.height >= high - 1;
  let grip = down.target.dataset.grip ?? "new";
  if (isMarking || (grip === "move" && !mark && fillsTheFrame)) [grip, mark] = ["new", undefined];
  const before = mark?.band ?? fix.crop;
  const drawsMark = isMarking;
  let hasMoved = false;
  picture.setPointerCapture(down.pointerId);
  picture.onpointermove = (event) => {
    hasMoved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= SHORTEST_DRAG;
    if (!hasMoved) return;
    if (drawsMark && !mark) {
      mark = { kind: "title", start_frame: fix.first, end_frame: fix.last + 1, solid: false };
      fix.marks.push(mark);
      isMarking = false;
    }
    const to = pointIn(picture, event, limits.size);
    const box = dragged(before, grip, from, to, limits.size, mark ? SMALLEST_MARK : limits.smallest_side);
    if (mark) mark.band = box;
    else fix.crop = box;
    draw();
  };
  picture.onlostpointercapture = () => (picture.onpointermove = null);
}

dialog.addEventListener("keydown", (event) => {
  event.stopPropagation();
  if (isSaving) return event.preventDefault();
  const name = KEYS[event.key.toLowerCase()];
  const isTyping = event.target.matches("[type=number]");
  if (isTyping && name === "save") dialog.focus();
  const isNative = event.target.matches("button, [type=checkbox]") && ["save", "play"].includes(name);
  if (!name || isTyping || isNative || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  ACTIONS[name](event);
  draw();
});

dialog.addEventListener("click", (event) => {
  const name = event.target.closest("[data-fix]")?.dataset.fix;
  if (!name) return;
  if (event.detail) dialog.focus(); // After a click the keys must work at once.
  ACTIONS[name](event);
  draw();
});

dialog.addEventListener("change", ({ target: input }) => input.dataset.sets && takeTyped(input));
dialog.addEventListener("cancel", (event) => {
  if (hasChanges() && !confirm("Drop this fix?")) event.preventDefault();
});
dialog.addEventListener("close", closeSource);
$("fixer-scrubber").addEventListener("input", (event) => showFrame(Number(event.target.value)));
$("fixer-picture").addEventListener("pointerdown", startDrag);
addEventListener("beforeunload", (event) => hasChanges() && event.preventDefault());
