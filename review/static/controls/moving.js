// Moving between cards, tabs and fields.

import { isNarrow } from "../components/pane.js";
import { $ } from "../dom.js";
import { tell } from "../server.js";
import {
  changed,
  current,
  isOpen,
  isReviewed,
  kind,
  moved,
  reveal,
  setFilters,
  state,
  view,
  whenLoaded,
} from "../state.js";

// With `extend`, everything between the card where it began and this one is picked.
export function goTo(index, extend = false) {
  const grid = view();
  const to = Math.max(0, Math.min(grid.list.length - 1, index));
  grid.anchor = extend ? (grid.anchor ?? grid.index) : null;
  grid.picked = new Set(
    extend ? grid.list.slice(Math.min(grid.anchor, to), Math.max(grid.anchor, to) + 1) : [],
  );
  grid.index = to;
  moved();
}

export function pick(index) {
  const grid = view();
  if (!grid.picked.size) grid.picked.add(current().id);
  if (!grid.picked.delete(grid.list[index])) grid.picked.add(grid.list[index]);
  grid.index = index;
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

export function nextOpen() {
  const { list, index } = view();
  const onward = [...list.slice(index + 1), ...list.slice(0, index + 1)].map((id) =>
    state.rows[kind()].get(id),
  );
  const found = onward.find((row) => row.flagged || (row.included && (row.stale || !isReviewed(row))));
  if (found) goTo(list.indexOf(found.id));
  else tell("Everything here is reviewed");
}

export function cross() {
  const row = current();
  if (row && kind() === "case") reveal("clip", row.clip);
  else if (row) browse("case", { clip: row.id });
}

export function browse(tab, filters) {
  state.tab = tab;
  if (filters) setFilters(filters);
  else moved();
  if (isNarrow.matches && !filters?.clip) enlarge(false);
  focusGrid();
}

export async function edit(focus) {
  if (isNarrow.matches) enlarge(true);
  if (!isOpen()) {
    state.openingField = true;
    await whenLoaded();
    state.openingField = false;
  }
  focus();
}
