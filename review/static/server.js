// Talking to ivekit, and telling the person how it went.

import { $, button, fill, h } from "./dom.js";
import { drafts } from "./drafts.js";

const READING_MS = 4000; // The next success mustn't sweep away an error before it has been read.

let complainedAt = 0;
let queue = Promise.resolve();
let pending = 0;
let online = true;
let failed = false;
let toastTimer;

export const address = (route, query = {}) => `/_private/${route}?${new URLSearchParams(query)}`;
export const get = (route, query, signal) => request(address(route, query), { signal });

export function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  // A correction that is sent as the tab closes must outlive it.
  const keepalive = route === "correct";
  return request(address(route), { method: "POST", headers, body: JSON.stringify(body), keepalive });
}

// Runs saves in the order of the key presses. Slow ones go `beside` the queue. Resolves to whether it worked.
export function save(task, { beside = false } = {}) {
  pending += 1;
  showStatus();
  const done = queue
    .then(task)
    .then(
      () => true,
      (error) => {
        complain(error.message);
        return false;
      },
    )
    .then((worked) => {
      pending -= 1;
      failed = !worked && !drafts.size; // A draft speaks for itself, and only until it is dropped.
      showStatus();
      return worked;
    });
  if (!beside) queue = done;
  return done;
}

export function tell(message) {
  if (performance.now() - complainedAt > READING_MS) dismiss();
  fill($("toast"), h("p", {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill($("toast")), 3000);
}

export function complain(message) {
  complainedAt = performance.now();
  fill($("toast"));
  fill($("alert"), h("p", {}, h("span", {}, message), button("dismiss", "Dismiss")));
}

export const dismiss = () => fill($("alert"));

async function request(url, options) {
  const response = await fetch(url, options).catch((error) => {
    if (error.name === "AbortError") throw error;
  });
  online = Boolean(response);
  showStatus();
  if (!response) throw new Error("ivekit isn't answering, so nothing can be saved. Run ivekit review again.");
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? "ivekit hit an error. Its terminal has the details.");
}

function status() {
  const unsent = [...drafts].filter(([, draft]) => !draft.sending);
  const typing = document.activeElement?.dataset.draft;
  if (unsent.some(([key, draft]) => draft.why || key !== typing)) return ["Not saved", "bad"];
  if (!online) return ["Not connected", "bad"];
  if (pending) return ["Saving…", "busy"];
  if (unsent.length) return ["Typing…", "busy"];
  return failed ? ["Not saved", "bad"] : ["All saved", "good"];
}

export function showStatus() {
  const [text, tone] = status();
  fill($("saving"), text);
  $("saving").className = tone;
}

// One correction that is on its way outlives the tab. Anything more is worth a warning.
export const wouldLoseWork = () => pending > 1 || [...drafts.values()].some((draft) => !draft.sending);
