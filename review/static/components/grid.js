// The grid. Only the cards in view exist, so its speed doesn't depend on the size of the folder.

import { $, counted, h, morph, rounded, words } from "../dom.js";
import { address } from "../server.js";
import { kind, state, view } from "../state.js";

const GAP = 12;
const SHAPES = {
  clip: { minWidth: 168, height: (width) => Math.round((width * 9) / 16) + 50 },
  case: { minWidth: 300, height: () => 84 },
};

const cards = new Map();
let layout = { columns: 1, pitch: 1 };
let followed = "";

export const columns = () => layout.columns;
export const cardsPerPage = () =>
  layout.columns * Math.max(1, Math.floor($("grid").clientHeight / layout.pitch));

// What a browser has cached of a clip is outdated once the folder is read anew, or the clip is fixed.
export const versionOf = (id) => `${state.epoch} ${state.rows.clip.get(id)?.video}`;
export const poster = (id, framing = "after") => address("poster", { id, framing, of: versionOf(id) });

export function drawGrid() {
  const grid = $("grid");
  const { list, index } = view();
  const shape = SHAPES[kind()];
  const room = grid.clientWidth - GAP;
  if (room <= 0) return;
  const across = Math.max(1, Math.floor(room / (shape.minWidth + GAP)));
  const width = room / across - GAP;
  const pitch = shape.height(width) + GAP;
  layout = { columns: across, pitch };
  $("cards").style.height = `${Math.ceil(list.length / across) * pitch + GAP}px`;
  const top = (at) => Math.floor(at / across) * pitch + GAP;

  const place = [kind(), list[index], index, across].join();
  if (place !== followed) {
    const lowest = top(index) + pitch + Math.min(pitch / 2, 48) - grid.clientHeight;
    grid.scrollTop = Math.min(Math.max(grid.scrollTop, lowest), top(index) - GAP);
    followed = place;
  }
  const first = Math.max(0, Math.floor(grid.scrollTop / pitch) - 1) * across;
  const end = (Math.ceil((grid.scrollTop + grid.clientHeight) / pitch) + 1) * across;
  const spare = new Set(cards.keys());
  list.slice(first, end).forEach((id, offset) => {
    const at = first + offset;
    const key = `${kind()} ${id}`;
    const left = GAP + (at % across) * (width + GAP);
    const fresh = card(at, `left: ${left}px; top: ${top(at)}px; width: ${width}px; height: ${pitch - GAP}px`);
    if (spare.delete(key)) morph(cards.get(key), fresh);
    else cards.set(key, $("cards").appendChild(fresh));
  });
  for (const key of spare) {
    cards.get(key).querySelector("img")?.removeAttribute("src"); // Ends its request.
    cards.get(key).remove();
    cards.delete(key);
  }
  grid.setAttribute("aria-label", `${kind()}s`);
  grid.setAttribute("aria-activedescendant", list.length ? `card-${index}` : "");
}

// What became of a row, as a tone and a few words.
function standing(row) {
  if (row.verdict === "reject") return ["bad", "✕ Rejected"];
  if (!row.included) return ["out", words(row.reason ?? "left out")];
  return row.verdict ? ["good", "✓ Kept"] : [];
}

export function chips(row, rowKind) {
  const [tone, label] = standing(row);
  const busy = state.busy.get(`${rowKind} ${row.id}`);
  return [
    busy ? h("span.chip.accent", {}, busy) : label && h("span.chip", { class: tone }, label),
    row.fixed && h("span.chip.accent", {}, "Fixed"),
    row.included && row.stale && h("span.chip.warn", {}, "Stale"),
    row.corrected && h("span.chip.accent", {}, "Corrected"),
    row.included && row.doubts > 0 && h("span.chip.warn", {}, "Doubtful"),
    row.flagged && h("span.chip.warn", {}, "⚑ Changed"),
  ];
}

function card(at, style) {
  const { list, index, picked } = view();
  const row = state.rows[kind()].get(list[at]);
  const marks = [standing(row)[0], at === index && "current", picked.has(row.id) && "picked"];
  const attributes = {
    id: `card-${at}`,
    role: "option",
    class: [kind(), ...marks].filter(Boolean).join(" "),
    style,
    "data-index": at,
    "data-id": row.id,
    "aria-selected": picked.size ? picked.has(row.id) : at === index,
    "aria-posinset": at + 1,
    "aria-setsize": list.length,
  };
  return h("div.card", attributes, kind() === "clip" ? clipCard(row) : caseCard(row));
}

function picture(clip, before) {
  const source = clip?.pictured && poster(clip.id, before ? "outlined" : "after");
  return (
    source && h("img", { src: source, alt: "", "data-key": source, draggable: "false", fetchpriority: "low" })
  );
}

function clipCard(row) {
  const measure = view().filters.sort?.split(":")[0];
  const facts =
    measure in row.measures
      ? [`${words(measure)} ${rounded(row.measures[measure])}`]
      : [row.split, row.size[0] && row.size.join("×"), row.seconds && `${row.seconds} s`];
  return [
    h("div.thumb", {}, picture(row, state.before), h("div.chips", {}, chips(row, "clip"))),
    h("p.name", { title: `${row.name}\n${row.text}` }, h("span.file", {}, row.file), h("span.at", {}, row.place)),
    h("p.facts", {}, facts.filter(Boolean).join(" · ") || row.text),
  ];
}

function caseCard(row) {
  const findings = row.included && !row.doubts && !row.stale && state.findings[row.id]?.length; // One warning fits.
  const sorted = view().filters.sort && row.confidence !== null;
  const facts = [row.id, sorted ? `confidence ${row.confidence.toFixed(2)}` : words(row.subcategory)];
  const marks = [chips({ ...row, corrected: row.corrected && !row.stale }, "case"), findings ? h("span.chip.warn", {}, counted(findings, "finding")) : null];
  return [
    h("div.thumb", {}, picture(state.rows.clip.get(row.clip), false)),
    h(
      "div.words",
      {},
      h("p.prompt", {}, row.text),
      h("div.line", {}, h("p.facts", {}, facts.join(" · ")), marks),
    ),
  ];
}
