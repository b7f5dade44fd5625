// The list of what was typed and left unsaved.

import { $, button, fill, h } from "../dom.js";
import { drafts } from "../drafts.js";
import { state } from "../state.js";

export function drawUnsaved() {
  const typing = document.activeElement?.dataset.draft;
  const left = [...drafts].filter(([key, draft]) => !draft.sending && (draft.why || key !== typing));
  fill($("unsaved"), left.map(line));
}

function line([key, { label, text, why }]) {
  const [kind, id] = JSON.parse(key);
  const name = state.rows[kind].get(id)?.name ?? id;
  return h(
    "p",
    { "data-key": key },
    h("span", {}, h("b", {}, `Not saved: ${name}, ${label}. `), `“${text}” `, why),
    button("openDraft", "Open", "", { "data-of": key }),
    button("dropDraft", "Drop", "", { "data-of": key }),
  );
}
