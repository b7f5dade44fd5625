// The parts of a scored case that a report and a leaderboard both show. Text goes in as text, never as markup.
// The page defines `qualifiers` and `manySplits`.
const byId = (id) => document.getElementById(id);
const words = (key) => key.replaceAll("_", " ");
const figureName = (name) => words(name) + (qualifiers[name] ?? "");

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const kindsOf = (entry) => [manySplits && `${entry.split} split`, ...entry.labels.map(words)].filter(Boolean);

const remarks = (entry) => [
  entry.problems.map(([status, detail]) => make("p", "bad small", make("b", "", status), detail && `: ${detail}`)),
  entry.marks.map(([mark, reason]) => make("p", "warn small", make("b", "", words(mark)), `: ${reason}`)),
];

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

// A browser allows only so many players, and keeps a removed one until it is emptied.
function unloadVideos(parent) {
  for (const video of parent.querySelectorAll("video")) {
    video.removeAttribute("src");
    video.load();
  }
}
