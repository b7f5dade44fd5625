// What the page knows: every row of the folder, the filters and the open item. The address holds the view.

import { openDrafts } from "./drafts.js";
import { complain, get } from "./server.js";

export const SHOWS = {
  all: ["All", () => true],
  open: ["To review", (row) => row.included && !isReviewed(row)],
  kept: ["Kept", (row) => row.verdict === "keep"],
  corrected: ["Corrected", (row) => row.corrected],
  rejected: ["Rejected", (row) => row.verdict === "reject"],
  out: ["Left out", (row) => !row.included && row.verdict !== "reject"],
  doubtful: ["Doubtful", (row) => row.included && row.doubts > 0],
  stale: ["Stale", (row) => row.included && row.stale],
  fixed: ["Fixed", (row) => row.fixed],
  findings: ["Findings", (row) => "clip" in row && row.included && row.id in state.findings],
  flagged: ["Changed since", (row) => row.flagged],
};

const newView = () => ({ filters: {}, list: [], index: 0, picked: new Set(), anchor: null });

export const state = {
  tab: "clip",
  folder: null,
  epoch: "",
  rows: { clip: new Map(), case: new Map() },
  views: { clip: newView(), case: newView() },
  findings: {},
  detail: null,
  progress: null,
  busy: new Map(),
  before: false,
  openingField: false,
};

export const isReviewed = (row) => Boolean(row.verdict || row.corrected);
export const kind = () => (state.tab === "case" ? "case" : "clip");
export const view = () => state.views[kind()];
export const current = () => state.rows[kind()].get(view().list[view().index]);
export const isOpen = () => state.detail?.kind === state.tab && state.detail.id === current()?.id;

let draw = () => {};
let position = 0;
let audit = null;
let syncing = Promise.resolve();
let loading = new AbortController();
let loaded = Promise.resolve();
let addressTimer;

export const onChange = (listener) => (draw = listener);
export const changed = () => draw();
export const logLength = () => position;

export async function whenLoaded() {
  let awaited;
  while (awaited !== loaded) {
    awaited = loaded;
    await awaited;
  }
}

// The rows that pass every filter but the one on their status, which the bar counts for itself.
export function matching(rowKind) {
  const { q = "", show, sort, tag, ...exact } = state.views[rowKind].filters;
  const terms = q.toLowerCase().split(/\s+/).filter(Boolean);
  const [dimension, topic] = tag?.split(":") ?? [];
  return [...state.rows[rowKind].values()].filter((row) => {
    if (Object.entries(exact).some(([name, value]) => row[name] !== value)) return false;
    if (tag && row.tags?.[dimension] !== topic) return false;
    const text = terms.length ? [row.id, row.name, row.clip, row.text, row.note].join(" ").toLowerCase() : "";
    return terms.every((term) => text.includes(term));
  });
}

// Cases sort by how sure they are: the doubtful come before all others, and the unchecked have no place.
function sortValue(row, measure) {
  if (row.measures) return row.measures[measure] ?? NaN;
  return row.doubts ? (row.confidence ?? 0) - 1 : (row.confidence ?? NaN);
}

// Only a new filter makes a new list: a card stays in its place when it is decided.
function relist(rowKind, wanted, always) {
  const grid = state.views[rowKind];
  const stay = wanted ?? grid.list[grid.index];
  const [, passes] = SHOWS[grid.filters.show] ?? SHOWS.all;
  const passing = new Set(matching(rowKind).filter(passes));
  const rows = [...state.rows[rowKind].values()].filter((row) => passing.has(row) || row.id === always);
  if (grid.filters.sort) {
    const [measure, direction] = grid.filters.sort.split(":");
    const value = (row) => sortValue(row, measure) * (direction === "down" ? -1 : 1);
    rows.sort((a, b) => Number.isNaN(value(a)) - Number.isNaN(value(b)) || value(a) - value(b));
  }
  grid.list = rows.map((row) => row.id);
  grid.index = Math.max(0, grid.list.indexOf(stay));
  grid.picked = new Set(grid.list.filter((id) => grid.picked.has(id)));
  grid.anchor = null;
}

export function setFilters(filters, wanted = "") {
  view().filters = Object.fromEntries(Object.entries(filters).filter(([, value]) => value));
  relist(kind(), wanted);
  moved();
}

export function reveal(rowKind, id) {
  state.tab = rowKind;
  view().picked.clear();
  if (!view().list.includes(id)) relist(rowKind, id);
  if (!view().list.includes(id)) return setFilters({}, id);
  view().index = view().list.indexOf(id);
  moved();
}

export function moved() {
  load();
  changed();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, 60); // Browsers limit how often it may change.
}

function load() {
  loading.abort();
  loading = new AbortController();
  const { tab } = state;
  const id = current()?.id;
  if (tab !== "progress" && id === undefined) return;
  loaded = get(tab, tab === "progress" ? {} : { id }, loading.signal).then(
    (answer) => {
      state[tab === "progress" ? "progress" : "detail"] = answer;
      if (answer.remarks?.length) state.findings[id] = answer.remarks.map((remark) => remark.origin);
      else if (tab === "case") delete state.findings[id];
      changed();
    },
    (error) => error.name === "AbortError" || complain(error.message),
  );
}

// Takes in whatever this tab, another one or a command has changed.
export function sync() {
  syncing = syncing.catch(() => {}).then(takeRows);
  return syncing;
}

const isShown = (row) => state.tab === "progress" || row.id === current()?.id;

async function takeRows() {
  const answer = await get("rows", { epoch: state.epoch, position });
  const first = !state.folder;
  const touched = [...answer.clip, ...answer.case];
  const reworded = answer.case.some((row) => row.corrected || row.text !== state.rows.case.get(row.id)?.text);
  if (answer.folder)
    Object.assign(state, { folder: answer.folder, rows: { clip: new Map(), case: new Map() } });
  for (const rowKind of ["clip", "case"]) {
    for (const row of answer[rowKind]) state.rows[rowKind].set(row.id, row);
    const open = state.views[rowKind].list[state.views[rowKind].index];
    if (answer.folder) relist(rowKind, open, open);
  }
  const audited = audit !== answer.audit;
  state.epoch = answer.epoch;
  position = answer.position;
  audit = answer.audit;
  if (first && location.hash.includes("show=findings")) await takeFindings();
  if (first) openDrafts(state.folder.path);
  if (first) readAddress();
  else if (answer.folder || audited || touched.some(isShown)) moved();
  else if (touched.length) changed();
  if (answer.folder || audited || reworded || answer.clip.some((row) => row.corrected))
    loaded.then(takeFindings);
}

async function takeFindings() {
  try {
    state.findings = await get("findings");
  } catch (error) {
    complain(error.message);
  }
  changed();
}

export function readAddress() {
  const { tab, at, ...filters } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  state.tab = ["case", "progress"].includes(tab) ? tab : "clip";
  setFilters(filters, at);
}

export function writeAddress() {
  const at = current() ? { at: current().id } : {};
  const place = state.tab === "progress" ? {} : { ...view().filters, ...at };
  history.replaceState(null, "", `#${new URLSearchParams({ tab: state.tab, ...place })}`);
}
