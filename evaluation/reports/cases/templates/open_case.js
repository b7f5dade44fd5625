// The open case: its source and its edits in step, and under them what was said of each.

const scripts = new Map();
let player = null;
let isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;

// A video is fetched only once it is in view.
const inView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    inView.unobserve(target);
    target.src = target.dataset.source;
  }
}, { rootMargin: "200px" });

const takeDetails = (number, details) => scripts.get(number).resolve(details);

async function detailsOf(index, perScript) {
  const number = Math.floor(index / perScript);
  if (!scripts.has(number)) {
    const loading = {};
    loading.promise = new Promise((resolve, reject) => Object.assign(loading, { resolve, reject }));
    scripts.set(number, loading);
    document.head.append(Object.assign(make("script", ""), { src: `cases/${number}.js`, onerror: loading.reject }));
  }
  return (await scripts.get(number).promise)[index % perScript];
}

function screen(link, className, covers, ...captions) {
  const video = Object.assign(make("video", className), { preload: "auto" });
  Object.assign(video.dataset, { source: link, covers });
  const figure = make("figure", "", make("div", "screen", video), captions);
  video.addEventListener("error", () => figure.append(make("p", "bad small", "Can't play this. Keep the folder reports beside the page.")));
  return figure;
}

function editScreen([name, edit], figure) {
  const caption = make("figcaption", "", make("b", "", name), make("span", "number", edit.figures[figure]?.[0]));
  const shape = [edit.shape, edit.covers < 1 && `ends at ${Math.round(100 * edit.covers)}% of the source`];
  const marks = edit.marks.map(([mark]) => words(mark)).join(", ");
  return screen(edit.video, "", edit.covers, caption, make("p", "quiet small", shape.filter(Boolean).join(", ")), make("p", "warn small", marks));
}

function videosOf(source, edits, figure) {
  const cut = source.cutFor && make("p", "quiet small", `Only what ${source.cutFor} shows of it`);
  const grid = make("div", "videos",
    screen(source.video, "source", 1, make("figcaption", "", make("b", "", "Source")), cut),
    edits.map((edit) => editScreen(edit, figure)));
  const count = grid.children.length;
  grid.style.cssText = `--shape: ${source.aspect}; --across: ${source.aspect < 1 ? Math.min(count, 6) : count < 4 ? count : Math.min(4, Math.ceil(count / 2))}`;
  const videos = [...grid.querySelectorAll("video")];
  const button = make("button", "play", "Play");
  const slider = Object.assign(make("input", ""), { type: "range", ariaLabel: "Position" });
  const own = (player = playInStep(videos, button, slider));
  videos[0].src = source.video; // The others keep to it, so it is loaded even out of view.
  videos[0].addEventListener("loadeddata", () => isPlaying && own.play(), { once: true });
  for (const event of ["play", "pause"]) {
    videos[0].addEventListener(event, () => own === player && !videos[0].ended && (isPlaying = event === "play"));
  }
  videos.slice(1).forEach((video) => inView.observe(video));
  return make("div", "", make("div", "line transport", button, slider), grid);
}

function figureCommand(edits, caseArgument) {
  const parts = edits.map(([, edit]) => edit.arguments).filter(Boolean);
  if (!parts.length) return null;
  const names = parts.some(([, , needed]) => needed) ? parts.map(([, name]) => name) : [];
  const text = ["ivekit figure", ...parts.map(([path]) => path), ...names, caseArgument, "-o figure.pdf"].join(" ");
  const copy = make("button", "", "Copy");
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  });
  return make("div", "command", make("p", "quiet small", "For a paper's figure, run this where you ran compare:"), make("div", "line", make("code", "", text), copy));
}

function verdict([name, edit]) {
  return make("section", "", make("h3", "", name), remarks(edit), edit.metrics.length > 0 && metrics(edit), reasons(edit),
    edit.questions.length > 0 && checklist(edit));
}

// `editors` are those to show, in order.
function showCase(entry, details, editors, figure) {
  const edits = editors.filter((name) => name in details.edits).map((name) => [name, details.edits[name]]);
  const isMissing = ([, edit]) => edit.problems.some(([status]) => status === "missing");
  const missing = edits.filter(isMissing).map(([name]) => name);
  replaceCase(
    make("header", "", make("h2", "", entry.id), kindsOf(entry).map((kind) => make("span", "chip", kind))),
    entry.instructions.map((text) => make("p", "instruction", text)),
    () => details.source && videosOf(details.source, edits.filter(([, edit]) => edit.video), figure),
    missing.length > 0 && make("p", "quiet small", `No edit was handed in by ${missing.join(", ")}.`),
    figureCommand(edits, details.argument),
    make("div", "verdicts", edits.filter((edit) => !isMissing(edit)).map(verdict)));
}

// A part that is a function is made only once the old videos are gone.
function replaceCase(...parts) {
  player = null;
  inView.disconnect();
  unloadVideos(byId("case"));
  byId("case").replaceChildren(...parts.flat().map((part) => (part instanceof Function ? part() : part)).filter(Boolean));
}
