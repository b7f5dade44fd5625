// The keys, and the list of them that "?" shows.

import { $, fill, h } from "../dom.js";

// Each line: what it does, the keys as shown, and the action of each key as the browser names it.
const KEYS = {
  Decide: [
    ["Keep, and go on", ["K"], { k: "keep" }],
    ["Reject, and go on", ["X"], { x: "reject" }],
    ["Restore what was left out", ["R"], { r: "keep" }],
    ["Reject with a reason", ["N"], { n: "note" }],
    ["Reject a case's clip", ["⇧X"], { X: "rejectClip" }],
    ["Undo, redo", ["U", "⇧U"], { u: "undo", U: "redo", "Ctrl+z": "undo", "Ctrl+Z": "redo" }],
  ],
  Correct: [
    ["Edit the caption or instruction", ["E"], { e: "edit", Enter: "edit" }],
    ["Edit the questions", ["Q"], { q: "editQuestions" }],
    ["Save, or save and go to the next field", ["Enter", "Tab"], {}],
    ["Drop what you typed", ["Esc"], { Escape: "escape" }],
    ["Regenerate the case", ["G"], { g: "regenerate" }],
    ["Write its stale texts again, or its questions", ["⇧G"], { G: "refresh" }],
    ["Fix the video: crop, frames, split, text", ["V"], { v: "fix" }],
    ["Add a case of your own", ["A"], { a: "addCase" }],
  ],
  Move: [
    [
      "Between cards",
      ["←", "→", "↑", "↓"],
      { ArrowLeft: "previous", ArrowRight: "next", ArrowUp: "up", ArrowDown: "down" },
    ],
    [
      "Further",
      ["PgUp", "PgDn", "Home", "End"],
      { PageUp: "pageUp", PageDown: "pageDown", Home: "first", End: "last" },
    ],
    ["Next that needs review", ["J"], { j: "nextOpen" }],
    ["Pick several, pick all", ["⇧→", "Ctrl A"], { "Ctrl+a": "pickAll" }],
    ["Between a clip and its cases", ["C"], { c: "cross" }],
    ["Clips, cases, progress", ["1", "2", "3"], { 1: "tab", 2: "tab", 3: "tab" }],
    ["Search", ["/"], { "/": "search" }],
  ],
  Watch: [
    ["Play or pause", ["Space"], { " ": "play" }],
    ["One frame back or on", [",", "."], { ",": "back", ".": "forward" }],
    ["Speed", ["S"], { s: "speed" }],
    ["Mask of an instruction", ["M"], { m: "mask" }],
    ["Grid before or after cropping", ["B"], { b: "before" }],
    ["Hide or show the grid", ["F"], { f: "enlarge" }],
    ["Light or dark, these keys", ["T", "?"], { t: "theme", "?": "help" }],
  ],
};

const ACTION_OF = Object.assign(
  {},
  ...Object.values(KEYS)
    .flat()
    .map((line) => line[2]),
);

export function actionOf(event) {
  if (event.altKey) return undefined;
  // Caps Lock mustn't turn "reject the case" into "reject its clip".
  const cased = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const key = event.key.length === 1 ? cased : event.key;
  return ACTION_OF[event.ctrlKey || event.metaKey ? `Ctrl+${key}` : key];
}

const line = ([what, keys]) => [
  h("dt", {}, what),
  h(
    "dd",
    {},
    keys.map((key) => h("kbd", {}, key)),
  ),
];
const group = ([name, lines]) => h("section", {}, h("h3", {}, name), h("dl", {}, lines.map(line)));
fill($("keys"), Object.entries(KEYS).map(group));
