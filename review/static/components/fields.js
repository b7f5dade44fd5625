// Controls that correct one value of the open clip or case, and save it as they are left.

import { $, h, isUnsaved, select, showing } from "../dom.js";
import { draftKey, reporting, sending } from "../drafts.js";
import { get, tell } from "../server.js";
import { state, sync, whenLoaded } from "../state.js";
import { saveStep } from "../steps.js";

const READERS = {
  text: (text) => text.split(/\s+/).filter(Boolean).join(" "),
  list: (text) => text.split(";").map(READERS.text).filter(Boolean),
  count: (text) => (/^\s*\d+\s*$/.test(text) ? Number(text) : text.trim() || null),
};

export const valueAt = (row, path) => path.split(".").reduce((holder, key) => holder?.[key], row) ?? null;

const draftOf = (field) => draftKey(state.detail.kind, state.detail.id, field);

export function textField(path, label, { as = "text", line = false, ...attributes } = {}) {
  const value = valueAt(state.detail.row, path);
  const allAttributes = {
    ...fieldAttributes(path, label),
    "data-as": as,
    "data-draft": draftOf(path),
    autocomplete: "off",
    ...attributes,
  };
  const text = as === "list" ? (value ?? []).join("; ") : String(value ?? "");
  const control = line ? h("input", allAttributes) : h("textarea", { rows: 2, ...allAttributes });
  control.value = text; // The browser may tidy it, as it does with line ends.
  return showing(control, control.value, value);
}

export function choiceField(path, label, choices, fallback) {
  const value = valueAt(state.detail.row, path);
  const control = select(fieldAttributes(path, label), choices, value ?? fallback);
  return showing(control, control.value, value);
}

export const labelled = (label, control, tone) => h("label", { class: tone }, h("span", {}, label), control);

// A line that adds what is typed to the list at `path`.
export function adder(path, label, placeholder) {
  const attributes = { "data-adds": path, "data-draft": draftOf(path), "aria-label": label };
  return h("input.adder", { ...attributes, placeholder, autocomplete: "off" });
}

// A line that makes a case of the instruction that is typed.
export function caseAdder(clipId) {
  const attributes = {
    "data-new-case": clipId,
    "data-draft": draftOf("new case"),
    "aria-label": "Add a case",
    placeholder: "Your own instruction for this clip",
    autocomplete: "off",
  };
  return h(
    "section.addition",
    {},
    h("h3", {}, "Add a case", h("kbd", { "aria-hidden": true }, "A")),
    h("input.adder", attributes),
  );
}

export function remover(path, index, label) {
  const attributes = {
    "data-do": "remove",
    "data-list": path,
    "data-at": index,
    "aria-label": label,
    title: label,
  };
  return h("button.icon.plain", attributes, "✕");
}

export function remarksOn(path) {
  const remarks = (state.detail.remarks ?? []).filter((remark) => remark.path === path);
  return remarks.map((remark) => h("p.remark", {}, h("b", {}, remark.origin), remark.text));
}

function fieldAttributes(path, label) {
  const { row, written } = state.detail;
  const now = valueAt(row, path) || "";
  const first = valueAt(written, path) || "";
  // Places in a list say nothing once it has grown or shrunk.
  const list = path.match(/^(.*(questions|subjects))\./)?.[1];
  const comparable = !list || valueAt(row, list)?.length === valueAt(written, list)?.length;
  const differs = comparable && String(now) !== String(first);
  return {
    "data-path": path,
    "aria-label": label,
    class: differs && "differs",
    title: differs && `Was: ${first || "empty"}`,
  };
}

const owner = (control) => JSON.parse(control.closest("[data-owner]").dataset.owner);

export function saveField(control) {
  if (!isUnsaved(control) || control.sending === control.value) return;
  const [kind, target] = owner(control);
  const typed = control.value;
  const value = READERS[control.dataset.as ?? "text"](typed);
  control.sending = typed;
  const sent = sending(control);
  saveStep(async (send) => {
    try {
      await send("correct", { kind, target, path: control.dataset.path, value, was: control.was });
      Object.assign(control, { shown: typed, was: value });
      sent();
    } catch (error) {
      // The text stays in its field, and a second try replaces whatever is there by then.
      await sync().then(whenLoaded, () => {});
      control.was = control.latest;
      if (control.matches("select")) control.value = control.shown;
      sent(error.message);
      throw error;
    } finally {
      control.sending = null;
    }
    tell("Saved");
    await sync();
  });
}

// Replaces the list at `path` by what `change` makes of it.
export function changeList(control, path, change, message) {
  const [kind, target] = owner(control);
  const sent = sending(control);
  return saveStep(async (send) => {
    const replace = async () => {
      const was = valueAt((await get(kind, { id: target })).row, path) ?? [];
      await send("correct", { kind, target, path, value: change(was), was });
    };
    await reporting(sent, replace());
    tell(message);
    await sync();
  });
}

export function editFirstField() {
  const field = $("primary").querySelector("textarea");
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}
