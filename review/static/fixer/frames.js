// The source, frame by frame. Only a stretch around the clip is fetched, and a wider one when that is left.

import { $ } from "../dom.js";
import { address } from "../server.js";

const MARGIN_SECONDS = 2;

const video = $("fixer-video");
let source = null;
let shown = () => {};

// The frame in view, and the stretch that is loaded: `end` is the first frame after it.
export const playhead = { frame: 0, start: 0, end: 0 };
export const isPlaying = () => !video.paused;

// `loop` gives the first and last frame to play.
export function openSource(id, fps, frames, loop, onFrame) {
  source = { id, fps, frames, loop };
  shown = onFrame;
  const [first, last] = loop();
  Object.assign(playhead, { frame: first, start: first, end: first });
  load(first, last);
  seek(first);
}

export function closeSource() {
  source = null;
  video.removeAttribute("src");
  video.load();
}

export function showFrame(frame) {
  video.pause();
  const wanted = Math.max(0, Math.min(source.frames - 1, frame));
  if (wanted < playhead.start || wanted >= playhead.end) {
    const [first, last] = source.loop();
    load(Math.min(wanted, first), Math.max(wanted, last));
  }
  seek(wanted);
}

export function togglePlay() {
  if (isPlaying()) return showFrame(playhead.frame);
  video.play().catch(() => {}); // It was replaced before it could start.
}

function load(first, last) {
  const margin = Math.ceil(MARGIN_SECONDS * source.fps);
  playhead.start = Math.max(0, first - margin);
  playhead.end = Math.min(source.frames, last + 1 + margin);
  $("fixer-screen").dataset.says = "Preparing the video…";
  video.src = address("source", { id: source.id, start: playhead.start, end: playhead.end });
}

function seek(frame) {
  playhead.frame = frame;
  video.currentTime = (frame - playhead.start + 0.5) / source.fps;
  shown();
}

function follow() {
  if (!source || !(isPlaying() || video.ended)) return;
  const [first, last] = source.loop();
  playhead.frame = playhead.start + Math.floor(video.currentTime * source.fps + 0.01);
  if (video.ended || playhead.frame < first || playhead.frame > last) {
    seek(first);
    if (video.paused) togglePlay();
  }
  shown();
  requestAnimationFrame(follow);
}

video.addEventListener("play", follow);
video.addEventListener("loadeddata", () => delete $("fixer-screen").dataset.says);
video.addEventListener("error", () => ($("fixer-screen").dataset.says = "The source can't be played."));
