// What was typed and isn't on disk. It outlasts moving on and a reload, until it is saved or dropped.

import { isUnsaved } from "./dom.js";

// By `draftKey`. Each has the `text`, its field's `label`, the value that this `was`, and maybe `why` it failed.
export const drafts = new Map();

let shelf = "";
let notify = () => {};

export const draftKey = (kind, id, field) => JSON.stringify([kind, id, field]);
export const onDraftsChange = (listener) => (notify = listener);
export const fieldOf = (key) => document.querySelector(`[data-draft="${CSS.escape(key)}"]`);

export function openDrafts(folderPath) {
  shelf = `drafts of ${folderPath}`;
  for (const [key, draft] of JSON.parse(sessionStorage.getItem(shelf) ?? "[]")) {
    drafts.set(key, { ...draft, sending: false });
  }
  notify();
}

export function noteTyping(field) {
  const hasText = field.dataset.path ? isUnsaved(field) : Boolean(field.value.trim());
  if (hasText) drafts.set(field.dataset.draft, { text: field.value, label: field.ariaLabel, was: field.was });
  else drafts.delete(field.dataset.draft);
  store();
}

export function dropDraft(key) {
  const field = fieldOf(key);
  if (field) field.value = field.shown ?? "";
  drafts.delete(key);
  store();
}

// Call it as a field's text is sent. It returns what to call with the outcome: nothing, or why it failed.
export function sending(field) {
  const key = field?.dataset.draft;
  const draft = drafts.get(key);
  if (draft) draft.sending = true;
  store();
  return (why) => {
    if (!draft || drafts.get(key) !== draft) return; // More has been typed since.
    if (why) Object.assign(draft, { why, sending: false, was: field.was });
    else drafts.delete(key);
    store();
    restoreDrafts();
  };
}

// Tells a draft how its request went.
export async function reporting(sent, request) {
  try {
    const answer = await request;
    sent();
    return answer;
  } catch (error) {
    sent(error.message);
    throw error;
  }
}

// Puts each draft back into its field, if that is in view.
export function restoreDrafts() {
  for (const [key, draft] of drafts) {
    const field = fieldOf(key);
    if (!field || draft.sending) continue;
    if (field.shown === draft.text.trim()) {
      dropDraft(key); // It was saved as the page closed.
    } else if (field.value !== draft.text) {
      Object.assign(field, { value: draft.text, was: draft.was });
    }
  }
}

function store() {
  sessionStorage.setItem(shelf, JSON.stringify([...drafts]));
  notify();
}
