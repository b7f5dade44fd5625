// Only one page of cases is ever in the document.
const PAGE_SIZE = 10;
const { headlines, qualifiers, cases } = JSON.parse(byId("data").textContent);
const filters = byId("filters").elements;
const manySplits = new Set(cases.map((entry) => entry.split)).size > 1;
let chosen = [];
let firstShown = 0;

const statusesOf = ({ problems, marks }) => [
  ...(problems.length ? problems.map(([status]) => status) : ["fully scored"]),
  ...marks.map(([mark]) => `marked: ${words(mark)}`),
];

function player(entry) {
  const videos = entry.videos.map((src) => Object.assign(make("video", ""), { src, preload: "auto" }));
  const figures = videos.map((video, side) => {
    const aligned = side === 0 && entry.shapes[0] !== entry.shapes[1] && "aligned to the edit";
    const caption = make("figcaption", "quiet small", [["Source", "Edit"][side], entry.shapes[side], aligned].filter(Boolean).join(", "));
    video.style.aspectRatio = entry.aspect;
    video.addEventListener("error", () => caption.replaceChildren(make("span", "bad", "Can't play this. Keep the folder media beside the page.")));
    return make("figure", "", video, caption);
  });
  const button = make("button", "play", "Play");
  const slider = Object.assign(make("input", ""), { type: "range", ariaLabel: "Position" });
  playInStep(videos, button, slider);
  return make("div", "player", make("div", "pair", figures), make("div", "line", button, slider));
}

function card(entry) {
  const key = [...new Set([...headlines, filters.figure.value])].filter((name) => name in entry.figures)
    .map((name) => make("span", "", make("span", "quiet", `${figureName(name)} `), make("b", "", entry.figures[name][0])));
  const body = [entry.videos.length > 0 && player(entry), entry.metrics.length > 0 && metrics(entry)].filter(Boolean);
  const link = Object.assign(make("a", "", entry.id), { href: `?${new URLSearchParams({ case: entry.id })}#cases`, title: "A link to this case" });
  return make("article", "card case",
    make("header", "", make("h3", "", link), kindsOf(entry).map((kind) => make("span", "chip", kind)), make("span", "key small", key)),
    entry.instructions.map((text) => make("p", "", text)),
    remarks(entry),
    body.length > 0 && make("div", "body", body),
    reasons(entry),
    entry.questions.length > 0 && checklist(entry));
}

function show(start) {
  firstShown = start;
  unloadVideos(byId("list"));
  noteInAddress({ page: start && start / PAGE_SIZE + 1 });
  const shown = chosen.slice(firstShown, firstShown + PAGE_SIZE);
  byId("list").replaceChildren(...shown.map(card));
  byId("count").textContent = shown.length ? `${firstShown + 1}–${firstShown + shown.length} of ${chosen.length}` : "No case matches.";
  byId("previous").disabled = firstShown === 0;
  byId("next").disabled = firstShown + PAGE_SIZE >= chosen.length;
  byId("previous").hidden = byId("next").hidden = chosen.length <= PAGE_SIZE;
}

function choose(page = 1) {
  const search = filters.search.value.trim().toLowerCase();
  const label = filters.label.value;
  const figure = filters.figure.value;
  const place = (entry) => (figure in entry.figures ? filters.order.value * entry.figures[figure][1] : Infinity);
  const only = inAddress("case");
  byId("all").hidden = only === null;
  chosen = cases
    .filter((entry) => only === null || entry.id === only)
    .filter((entry) => !label || kindsOf(entry).includes(label) || statusesOf(entry).includes(label))
    .filter((entry) => !search || [entry.id, ...entry.instructions].some((text) => text.toLowerCase().includes(search)))
    .sort((one, other) => place(one) - place(other) || 0);
  show(PAGE_SIZE * Math.max(0, Math.min(page, Math.ceil(chosen.length / PAGE_SIZE)) - 1));
}

for (const read of [statusesOf, kindsOf]) {
  filters.label.append(...[...new Set(cases.flatMap(read))].sort().map((label) => new Option(label, label)));
}
for (const [id, step] of [["previous", -PAGE_SIZE], ["next", PAGE_SIZE]]) {
  byId(id).addEventListener("click", () => {
    show(firstShown + step);
    byId("cases").scrollIntoView();
  });
}

function showAll() {
  noteInAddress({ case: "" });
  choose();
}

function showGrouping(name) {
  const buttons = [...document.querySelectorAll("#groupings button")];
  const pressed = Math.max(0, buttons.findIndex((button) => button.value === name));
  buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === pressed));
  document.querySelectorAll(".breakdown").forEach((breakdown, index) => (breakdown.hidden = index !== pressed));
}

for (const button of document.querySelectorAll("#groupings button")) {
  button.addEventListener("click", () => {
    noteInAddress({ by: button.value });
    showGrouping(button.value);
  });
}
byId("all").addEventListener("click", showAll);
keepInAddress(byId("filters"), showAll);
showGrouping(inAddress("by"));
choose(parseInt(inAddress("page")) || 1);
