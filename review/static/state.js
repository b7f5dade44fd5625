// What the page knows: every row of the folder, the filters and the open item. The address holds the view.

import { complain, get } from "./server.js";

export const SHOWS = {
  all: ["All", () => true],
  open: ["To review", (row) => row.included && !isReviewed(row)],
  kept: ["Kept", (row) => row.verdict === "keep"],
  corrected: ["Corrected", (row) => row.corrected],
  rejected: ["Rejected", (row) => row.verdict === "reject"],
  out: ["Left out", (row) => !row.included && row.verdict !== "reject"],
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

export async function whenLoaded() {
  for (let awaited; awaited !== loaded;) await (awaited = loaded);
}

// The rows that pass every filter but the one on their status, which the bar counts for itself.
export function matching(of) {
  const { q = "", show, sort, tag, ...exact } = state.views[of].filters;
  const terms = q.toLowerCase().split(/\s+/).filter(Boolean);
  const [dimension, topic] = tag?.split(":") ?? [];
  return [...state.rows[of].values()].filter((row) => {
    if (Object.entries(exact).some(([name, value]) => row[name] !== value)) return false;
    if (tag && row.tags?.[dimension] !== topic) return false;
    const text = terms.length ? [row.id, row.name, row.clip, row.text, row.note].join(" ").toLowerCase() : "";
    return terms.every((term) => text.includes(term));
  });
}

// Only a new filter makes a new list: a card stays in its place when it is decided.
function relist(of, wanted, always) {
  const own = state.views[of];
  const stay = wanted ?? own.list[own.index];
  const passing = new Set(matching(of).filter((SHOWS[own.filters.show] ?? SHOWS.all)[1]));
  const rows = [...state.rows[of].values()].filter((row) => passing.has(row) || row.id === always);
  if (own.filters.sort) {
    const [measure, direction] = own.filters.sort.split(":");
    const value = (row) => (row.measures?.[measure] ?? NaN) * (direction === "down" ? -1 : 1);
    rows.sort((a, b) => Number.isNaN(value(a)) - Number.isNaN(value(b)) || value(a) - value(b));
  }
  own.list = rows.map((row) => row.id);
  own.index = Math.max(0, own.list.indexOf(stay));
  own.picked = new Set(own.list.filter((id) => own.picked.has(id)));
  own.anchor = null;
}

export function setFilters(filters, wanted = "") {
  view().filters = Object.fromEntries(Object.entries(filters).filter(([, value]) => value));
  relist(kind(), wanted);
  moved();
}

export function reveal(of, id) {
  state.tab = of;
  view().picked.clear();
  if (!view().list.includes(id)) relist(of, id);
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
  const [tab, id] = [state.tab, current()?.id];
  if (tab !== "progress" && id === undefined) return;
  loaded = get(tab, tab === "progress" ? {} : { id }, loading.signal).then(
    (answer) => {
      state[tab === "progress" ? "progress" : "detail"] = answer;
      if (answer.remarks?.length) state.findings[id] = answer.remarks.map((it) => it.origin);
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
  for (const of of ["clip", "case"]) {
    for (const row of answer[of]) state.rows[of].set(row.id, row);
    const open = state.views[of].list[state.views[of].index];
    if (answer.folder) relist(of, open, open);
  }
  const audited = audit !== answer.audit;
  [state.epoch, position, audit] = [answer.epoch, answer.position, answer.audit];
  if (first && location.hash.includes("show=findings")) await takeFindings();
  if (first) readAddress();
  else if (answer.folder || audited || touched.some(isShown)) moved();
  else if (touched.length) changed();
  if (answer.folder || audited || reworded || answer.clip.some((row) => row.corrected))
    loaded.then(takeFindings);
}

async function takeFindings() {
  state.findings = await get("findings").catch((error) => (complain(error.message), state.findings));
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
