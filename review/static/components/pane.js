// The pane beside the grid: what clips and cases have in common.

import { $, button, capital, counted, fill, h, number, words } from "../dom.js";
import { draftKey } from "../drafts.js";
import { current, isOpen, kind, state, view } from "../state.js";
import { caseColumns } from "./case.js";
import { clipColumns } from "./clip.js";
import { chips } from "./grid.js";
import { drawPlayer } from "./player.js";

const PAST = {
  keep: "kept",
  reject: "rejected",
  restore: "restored",
  fix: "fixed",
  split: "split off",
  correct: "corrected",
  confirm: "confirmed",
  regenerate: "regenerated",
};

export const isNarrow = matchMedia("(max-width: 899px)");

let drawn = {};

export function drawPane() {
  const row = state.tab === "progress" ? undefined : current();
  $("pane").hidden = !row;
  $("empty").hidden = Boolean(row) || state.tab === "progress";
  if (!row) {
    fill($("empty"), emptyMessage());
    return drawPlayer(null);
  }
  fill($("head"), head(row));
  fill($("actions"), actions(row));
  $("body").ariaBusy = !isOpen();
  if (!isOpen()) return;
  const { detail } = state;
  const busy = state.busy.has(`${kind()} ${row.id}`);
  if (drawn.detail !== detail || drawn.busy !== busy) drawFields(detail, busy);
  drawn = { detail, busy };
  drawPlayer(isNarrow.matches && !document.body.matches(".enlarged") ? null : detail);
}

function drawFields(detail, inert) {
  const owner = JSON.stringify([detail.kind, detail.id]);
  const [primary, secondary] = detail.kind === "clip" ? clipColumns(detail) : caseColumns(detail);
  const attributes = { "data-key": owner, "data-owner": owner, inert };
  if ($("primary").firstChild?.dataset.owner !== owner) {
    if (document.activeElement.closest("[data-owner]")) $("grid").focus(); // Saves what is typed there.
    for (const id of ["body", "primary", "secondary"]) $(id).scrollTop = 0;
  }
  fill($("primary"), h("div", attributes, changedNotice(detail), primary));
  fill($("secondary"), h("div", attributes, secondary, history(detail)));
}

function emptyMessage() {
  if (state.rows[kind()].size) return [`No ${kind()} passes these filters.`, button("unfilter", "Show all")];
  const command = kind() === "clip" ? `curate VIDEOS -o ${state.folder.path}` : `prompt ${state.folder.path}`;
  return [`There are no ${kind()}s yet. Make some with`, h("code", {}, `ivekit ${command}`)];
}

function head(row) {
  const { index, list } = view();
  const icon = (action, sign, label, tone = "") =>
    button(action, sign, "", { class: `icon ${tone}`, "aria-label": label, title: label });
  return [
    icon("enlarge", "←", "Back to the grid", "back"),
    h("h2", {}, row.name ?? row.id),
    h("div.chips", {}, chips(row, kind())),
    h("span.place", {}, `${number(index + 1)} / ${number(list.length)}`),
    icon("previous", "‹", "Previous (←)"),
    icon("next", "›", "Next (→)"),
    icon("enlarge", "⤢", "Hide or show the grid (F)", "enlarge"),
  ];
}

function actions(row) {
  const several = view().picked.size > 1 ? ` ${counted(view().picked.size, kind())}` : "";
  const restores = !several && (row.verdict === "reject" || (kind() === "clip" && !row.included));
  const notes = new Set([...state.rows[kind()].values()].map(({ note }) => note).filter(Boolean));
  const note = { id: "note", list: "notes", "data-key": row.id, "aria-label": "Reject with a reason" };
  note["data-draft"] = draftKey(kind(), row.id, "reason");
  return [
    button("keep", (restores ? "Restore" : "Keep") + several, restores ? "R" : "K", { class: "keep" }),
    button("reject", `Reject${several}`, "X", { class: "reject" }),
    h("input", { ...note, placeholder: row.note || "Reject with a reason (N)", autocomplete: "off" }),
    h(
      "datalist",
      { id: "notes" },
      [...notes].slice(0, 50).map((value) => h("option", { value })),
    ),
    kind() === "clip" && row.pictured && button("fix", "Fix", "V", { title: "Crop, trim, split or paint text out" }),
    kind() === "case" && button("regenerate", "Regenerate", "G", { title: `Asks ${state.folder.writer}` }),
  ];
}

function changedNotice({ changed }) {
  const parts = new Intl.ListFormat("en").format(changed.map(words));
  const isRecut = changed.join() === "picture";
  const title = isRecut ? "Its clip was fixed, and shows something else now. " : `Changed since you reviewed it: ${parts}. `;
  const advice = isRecut
    ? "Check the texts and the mask against it, and then keep or reject the case."
    : "Your decisions still count where they fit. Keep or reject it again to confirm.";
  return (
    changed.length > 0 &&
    h("p.notice.warn", {}, h("b", {}, title), advice)
  );
}

function history({ history }) {
  const time = (decision) =>
    new Date(decision.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const what = (decision) =>
    ["correct", "confirm"].includes(decision.action)
      ? words(decision.paths[0]?.replace(/\.\d+/, "").replace(".", " "))
      : decision.note;
  const line = (decision, index) =>
    h(
      "li",
      {},
      h("span", {}, h("b", {}, capital(PAST[decision.action])), " ", what(decision)),
      h("time", {}, time(decision)),
      index === 0 && button("undoHere", "Undo", "", { class: "plain" }),
    );
  return (
    history.length > 0 &&
    h("section.history", {}, h("h3", {}, "Decisions"), h("ol", {}, history.toReversed().map(line)))
  );
}
