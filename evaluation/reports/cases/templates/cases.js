// The list of cases: which pass the filters, in what order, and which one is open.

const LIST_STEP = 50;
const { editors, figures, qualifiers, perScript, cases } = JSON.parse(byId("data").textContent);
const filters = byId("filters").elements;
const manySplits = new Set(cases.map((entry) => entry.split)).size > 1;
let chosen = [];
let listed = LIST_STEP;
let open = null;

const ids = new Set();
cases.forEach((entry, index) => {
  // Two benchmarks may use one id.
  Object.assign(entry, { index, key: ids.has(entry.id) ? `${entry.id} ${index}` : entry.id });
  ids.add(entry.id);
});

const labelsOf = (entry) => [...kindsOf(entry), ...entry.marks.map((mark) => `marked: ${words(mark)}`)];
const shareOf = (entry, editor) => entry.shares[editors.indexOf(editor)]?.[figures.indexOf(filters.figure.value)] ?? null;
const sharesOf = (entry, names) => names.map((name) => shareOf(entry, name)).filter((share) => share !== null);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

// The first editor, and those that it is set against.
function sides() {
  const [first, second] = [filters.first.value, filters.second.value];
  const others = editors.filter((name) => name !== first);
  return [first ? [first] : [], first && others.includes(second) ? [second] : others];
}

// What a case is sorted by, the greatest first. Without the edits that this takes it is NaN.
function placeOf(entry) {
  const [ours, theirs] = sides().map((names) => sharesOf(entry, names));
  const lead = mean(ours) - mean(theirs);
  const spread = theirs.length > 1 ? Math.max(...theirs) - Math.min(...theirs) : NaN;
  const hasFirst = Boolean(filters.first.value);
  const places = { differ: hasFirst ? Math.abs(lead) : spread, loses: -lead, wins: lead, worst: -mean(hasFirst ? ours : theirs) };
  return places[filters.order.value] ?? 0;
}

function placeText(place) {
  const order = filters.order.value;
  if (order === "listed") return "";
  if (Number.isNaN(place)) return "too few edits";
  const percent = `${Number((Math.abs(place) / 1000).toPrecision(2))}%`;
  if (order === "differ") return `${percent} apart`;
  if (order === "worst") return percent;
  return `${percent} ${(order === "wins") === place > 0 ? "ahead" : "behind"}`;
}

function drawList() {
  const line = ({ entry, place }) => {
    const figure = Object.assign(make("span", "quiet number", placeText(place)), { title: "As a share of the score's range" });
    const link = make("a", "", make("span", "head", make("b", "", entry.id), figure), make("span", "text quiet", entry.instructions.join(" ")));
    link.href = addressWith({ case: entry.key });
    link.ariaCurrent = entry === open ? "true" : null;
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      openCase(entry);
    });
    return link;
  };
  byId("list").replaceChildren(...chosen.slice(0, listed).map(line));
  byId("count").textContent = `${chosen.length} of ${cases.length} cases · ↑ ↓ to move`;
  byId("more").hidden = listed >= chosen.length;
}

async function openCase(entry) {
  open = entry;
  noteInAddress({ case: entry?.key });
  listed = Math.max(listed, chosen.findIndex((one) => one.entry === entry) + 1);
  drawList();
  if (!entry) return replaceCase(make("p", "quiet", "No case matches."));
  const list = byId("list").parentElement;
  const top = list.querySelector("[aria-current]")?.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (top < 0 || top > list.clientHeight - 70) list.scrollTop += top - list.clientHeight / 2;
  const details = await detailsOf(entry.index, perScript).catch(() => null);
  if (entry !== open) return;
  if (!details) return replaceCase(make("p", "bad", "This case can't be loaded. Keep the folder cases beside the page."));
  const [first, others] = sides();
  const bestFirst = others.toSorted((one, other) => (shareOf(entry, other) ?? -1) - (shareOf(entry, one) ?? -1));
  showCase(entry, details, [...first, ...bestFirst], filters.figure.value);
}

function choose(wanted) {
  const hasFirst = Boolean(filters.first.value);
  filters.second.disabled = !hasFirst;
  for (const option of filters.order.options) option.disabled = !hasFirst && ["loses", "wins"].includes(option.value);
  if (filters.order.selectedOptions[0].disabled) filters.order.value = "differ";
  const search = filters.search.value.trim().toLowerCase();
  chosen = cases
    .filter((entry) => !filters.label.value || labelsOf(entry).includes(filters.label.value))
    .filter((entry) => !search || [entry.id, ...entry.instructions].some((text) => text.toLowerCase().includes(search)))
    .map((entry) => ({ entry, place: placeOf(entry) }))
    .sort((one, other) => Number.isNaN(one.place) - Number.isNaN(other.place) || other.place - one.place || 0);
  listed = LIST_STEP;
  openCase(cases.find((entry) => entry.key === wanted) ?? chosen[0]?.entry);
}

filters.label.append(...[...new Set(cases.flatMap(labelsOf))].sort().map((label) => new Option(label, label)));
filters.first.append(...editors.map((name) => new Option(name, name)));
filters.second.append(...editors.map((name) => new Option(`against ${name}`, name)));
filters.figure.append(...figures.map((name) => new Option(`in ${figureName(name)}`, name)));
byId("more").addEventListener("click", () => {
  listed += LIST_STEP;
  drawList();
});
addEventListener("keydown", (event) => {
  const ownKeys = event.key === " " ? "select, input, button, summary" : "select, input";
  if (event.target.matches(ownKeys) || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const next = chosen[chosen.findIndex(({ entry }) => entry === open) + step];
  if (event.key === " ") player?.toggle();
  else if (next) openCase(next.entry);
  else return;
  event.preventDefault();
});
// After a choice with the mouse, the arrows are for the cases again.
let usingPointer = false;
addEventListener("pointerdown", () => (usingPointer = true));
addEventListener("keydown", () => (usingPointer = false));
byId("filters").addEventListener("change", ({ target }) => usingPointer && target.blur());
keepInAddress(byId("filters"), () => choose());
choose(inAddress("case"));
