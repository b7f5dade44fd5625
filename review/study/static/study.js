const byId = (id) => document.getElementById(id);
const videos = ["source", "second-source", "left", "right"].map(byId);
const player = playInStep(videos, byId("play"), byId("slider"));
const KEYS = { 1: "left", 2: "tie", 3: "right" };
let rater = sessionStorage.getItem("rater");
let trial = null;
let current = 0;
let busy = false;
let wanted; // The pair that was asked for while a request was under way.
const begun = new Map(); // By position, the answers on pairs that were left unfinished.

const rows = () => [...byId("questions").children];
const answers = () => Object.fromEntries(new FormData(byId("ballot")));
const watchable = () => videos.every((video) => !video.src || (!video.error && video.duration > 0));
const isComplete = () => Object.keys(answers()).length === rows().length;
const hasChanges = () =>
  Boolean(trial?.videos) && Object.entries(answers()).some(([name, choice]) => choice !== trial.answers[name]);

function showOnly(id) {
  for (const name of ["welcome", "trial", "finished"]) byId(name).hidden = name !== id;
  if (id !== "trial") player.pause();
}

function complain(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
}

// Resolves to whether it worked. The pair that comes back gets an entry in the browser's history if `isNew`.
async function send(route, fields, isNew = true) {
  if (busy) return false;
  busy = true;
  let worked = false;
  try {
    const request = { method: "POST", headers: { "Content-Type": "application/json" } };
    const response = await fetch(`/_private/${route}`, { ...request, body: JSON.stringify({ rater, ...fields }) });
    const reply = await response.json();
    complain(response.ok ? "" : reply.detail);
    worked = response.ok;
    if (worked && route === "vote") begun.delete(fields.position);
    if (worked && wanted === undefined) noteInHistory(reply.position ?? null, isNew);
    if (worked) show(reply);
  } catch {
    complain("The study's server doesn't answer, so this pair is not saved. Earlier pairs are.");
  } finally {
    busy = false;
  }
  if (!trial) showOnly("welcome");
  const next = wanted;
  wanted = undefined;
  if (next !== undefined && trial) goTo(next, false);
  return worked;
}

function noteInHistory(position, isNew) {
  // Someone who carries on in the middle can go back from there too.
  if (!trial && isNew && position) history.replaceState({ position: position - 1 }, "");
  const isFirst = !trial && !position;
  history[isNew && !isFirst ? "pushState" : "replaceState"]({ position }, "");
}

// Leaves the pair for another, or with null for the first unanswered one. Answers are never dropped on the way.
function goTo(position, isNew = true) {
  if (hasChanges() && isComplete() && watchable()) {
    return send("vote", { position: trial.position, answers: answers(), then: position }, isNew);
  }
  if (hasChanges()) begun.set(trial.position, answers());
  return send("trial", { position }, isNew);
}

function show(reply) {
  trial = reply;
  sessionStorage.setItem("rater", rater);
  if (!trial.videos) {
    byId("summary").textContent = `${rater}, you have judged every pair, and your answers are saved.`;
    return showOnly("finished");
  }
  byId("place").textContent = `Pair ${trial.position + 1} of ${trial.total}`;
  Object.assign(byId("progress"), { max: trial.total, value: trial.done });
  byId("rater").textContent = rater;
  byId("instructions").textContent = trial.instructions.join("\n");
  byId("questions").replaceChildren(...Object.entries(trial.questions).map(question));
  byId("back").disabled = trial.position === 0;
  showVideos();
  showOnly("trial");
  document.activeElement.blur();
  scrollTo(0, 0);
  moveTo(0);
}

function showVideos() {
  for (const video of videos) {
    const name = trial.videos[video.id];
    video.parentElement.hidden = !name;
    video.dataset.covers = trial.covers[video.id] ?? 1;
    if (name) video.src = `/_private/media/${name}`;
    else video.removeAttribute("src");
    video.load();
  }
  const hasTwo = "second-source" in trial.videos;
  const grid = document.querySelector(".videos");
  grid.classList.toggle("two", hasTwo);
  grid.dataset.longer = trial.longer;
  const letters = trial.longer === "left" ? "AB" : "BA";
  grid.querySelectorAll(".source figcaption").forEach((caption, index) => {
    caption.textContent = hasTwo ? `The part of the source that ${letters[index]} shows` : "Source";
  });
}

function question([dimension, text], place) {
  const row = byId("question").content.firstElementChild.cloneNode(true);
  row.querySelector(".text").textContent = text;
  row.setAttribute("aria-label", text);
  const given = begun.get(trial.position) ?? trial.answers;
  for (const input of row.querySelectorAll("input")) {
    Object.assign(input, { name: dimension, checked: given[dimension] === input.value });
    input.addEventListener("click", () => moveTo(place + 1));
  }
  return row;
}

function moveTo(place) {
  current = Math.max(0, Math.min(place, rows().length - 1));
  rows().forEach((row, index) => row.classList.toggle("current", index === current));
  refresh();
}

// Nobody votes on a video that they couldn't see.
function refresh() {
  byId("next").disabled = !watchable() || !isComplete();
}

for (const video of videos) {
  video.addEventListener("loadedmetadata", () => {
    refresh();
    if (watchable() && !byId("trial").hidden) player.play();
  });
  video.addEventListener("error", () => complain("A video can't be loaded. Reload the page, or try another browser."));
}

byId("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  rater = byId("name").value.trim();
  send("trial");
});
byId("ballot").addEventListener("submit", (event) => {
  event.preventDefault();
  const then = trial.position + 1 < trial.total ? trial.position + 1 : null;
  goTo(then);
});
byId("back").addEventListener("click", () => goTo(trial.position - 1));
byId("revisit").addEventListener("click", () => goTo(trial.total - 1));
addEventListener("popstate", ({ state }) => {
  if (!trial || !state) return;
  if (busy) wanted = state.position;
  else goTo(state.position, false);
});
addEventListener("beforeunload", (event) => (hasChanges() || begun.size > 0) && event.preventDefault());
byId("enlarge").addEventListener("click", ({ target }) => {
  const large = document.querySelector(".videos").classList.toggle("large");
  target.setAttribute("aria-pressed", large);
});
for (const button of document.querySelectorAll(".leave")) {
  button.addEventListener("click", async () => (!hasChanges() || (await goTo(trial.position, false))) && welcome());
}

document.addEventListener("keydown", (event) => {
  if (byId("trial").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  const onButton = event.target.matches("button:focus-visible");
  if (event.repeat) return;
  if (event.key in KEYS) {
    document.activeElement.blur();
    rows()[current].querySelector(`[value=${KEYS[event.key]}]`).click();
  } else if (event.key === "ArrowUp" || event.key === "ArrowDown") moveTo(current + (event.key === "ArrowUp" ? -1 : 1));
  else if (event.key === "Enter" && !onButton) byId("next").click();
  else if (event.key === " " && !onButton) player.toggle();
  else return;
  event.preventDefault();
});

function welcome() {
  sessionStorage.removeItem("rater");
  trial = null;
  begun.clear();
  byId("welcome").reset();
  showOnly("welcome");
  byId("name").focus();
}

if (rater) send("trial", { position: history.state?.position }, false);
else welcome();
