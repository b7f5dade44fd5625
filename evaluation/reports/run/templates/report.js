// Only one page of cases is ever in the document. Text goes in as text nodes, never as markup.
const PAGE_SIZE = 10;
const byId = (id) => document.getElementById(id);
const words = (key) => key.replaceAll("_", " ");
const { headlines, qualifiers, cases } = JSON.parse(byId("data").textContent);
const figureName = (name) => words(name) + (qualifiers[name] ?? "");
const filters = byId("filters").elements;
const manySplits = new Set(cases.map((entry) => entry.split)).size > 1;
let chosen = [];
let firstShown = 0;

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const kindsOf = (entry) => [manySplits && `${entry.split} split`, ...entry.labels.map(words)].filter(Boolean);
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

function metrics(entry) {
  return make("table", "metrics", entry.metrics.map(([name, status]) => {
    const [text, share] = status === "scored" ? entry.figures[name] : [status, 0];
    const bar = make("div", "bar");
    bar.style.width = `${100 * Math.max(0, Math.min(1, share))}%`;
    return make("tr", "", make("td", "", figureName(name)), make("td", "", bar), make("td", status === "scored" ? "number" : "number bad", text));
  }));
}

function reasons(entry) {
  const given = entry.metrics.filter(([, status, detail]) => status === "scored" && detail);
  return given.map(([name, , detail]) => make("p", "reason", make("b", "", `${words(name)}: `), detail));
}

function markOf({ status, rated, value }) {
  if (status !== "scored") return [status, "bad"];
  if (rated) return [`${Number((value / 10).toFixed(1))} / 10`, ""];
  return value > 0 ? ["✓ right", "good"] : ["✗ wrong", "bad"];
}

function checklist({ questions }) {
  const closed = questions.filter((question) => !question.rated);
  const right = closed.filter((question) => question.value > 0).length;
  const rows = questions.map((question) => {
    const said = question.votes.map(([judge, answer, reasoning]) => make("div", "reason", make("b", "", judge && `${judge}: `, `${answer}. `), reasoning));
    const [mark, tone] = markOf(question);
    const expectation = !question.rated && question.expected ? `, expects ${question.expected}` : "";
    const about = make("span", "quiet small", ` ${figureName(question.metric)}`, expectation);
    return make("tr", "", make("td", "", question.text, about, said), make("td", `number ${tone}`, mark));
  });
  const title = closed.length ? `Checklist: ${right} of ${closed.length} right` : "Checklist";
  return make("details", "", make("summary", "", title), make("table", "", rows));
}

function card(entry) {
  const key = [...new Set([...headlines, filters.figure.value])].filter((name) => name in entry.figures)
    .map((name) => make("span", "", make("span", "quiet", `${figureName(name)} `), make("b", "", entry.figures[name][0])));
  const body = [entry.videos.length > 0 && player(entry), entry.metrics.length > 0 && metrics(entry)].filter(Boolean);
  return make("article", "card case",
    make("header", "", make("h3", "", entry.id), kindsOf(entry).map((kind) => make("span", "chip", kind)), make("span", "key small", key)),
    entry.instructions.map((text) => make("p", "", text)),
    entry.problems.map(([status, detail]) => make("p", "bad small", make("b", "", status), detail && `: ${detail}`)),
    entry.marks.map(([mark, reason]) => make("p", "warn small", make("b", "", words(mark)), `: ${reason}`)),
    body.length > 0 && make("div", "body", body),
    reasons(entry),
    entry.questions.length > 0 && checklist(entry));
}

function show(start) {
  firstShown = start;
  // A browser allows only so many players, and keeps a removed one until it is emptied.
  for (const video of byId("list").querySelectorAll("video")) {
    video.removeAttribute("src");
    video.load();
  }
  const shown = chosen.slice(firstShown, firstShown + PAGE_SIZE);
  byId("list").replaceChildren(...shown.map(card));
  byId("count").textContent = shown.length ? `${firstShown + 1}–${firstShown + shown.length} of ${chosen.length}` : "No case matches.";
  byId("previous").disabled = firstShown === 0;
  byId("next").disabled = firstShown + PAGE_SIZE >= chosen.length;
  byId("previous").hidden = byId("next").hidden = chosen.length <= PAGE_SIZE;
}

function choose() {
  const search = filters.search.value.trim().toLowerCase();
  const label = filters.label.value;
  const figure = filters.figure.value;
  const place = (entry) => (figure in entry.figures ? filters.order.value * entry.figures[figure][1] : Infinity);
  chosen = cases
    .filter((entry) => !label || kindsOf(entry).includes(label) || statusesOf(entry).includes(label))
    .filter((entry) => !search || [entry.id, ...entry.instructions].some((text) => text.toLowerCase().includes(search)))
    .sort((one, other) => place(one) - place(other) || 0);
  show(0);
}

for (const read of [statusesOf, kindsOf]) {
  filters.label.append(...[...new Set(cases.flatMap(read))].sort().map((label) => new Option(label, label)));
}
byId("filters").addEventListener("input", choose);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
for (const [id, step] of [["previous", -PAGE_SIZE], ["next", PAGE_SIZE]]) {
  byId(id).addEventListener("click", () => {
    show(firstShown + step);
    byId("cases").scrollIntoView();
  });
}
document.querySelectorAll("#groupings button").forEach((button, pressed, buttons) => button.addEventListener("click", () => {
  buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
  document.querySelectorAll(".breakdown").forEach((breakdown, index) => (breakdown.hidden = index !== pressed));
}));
choose();
