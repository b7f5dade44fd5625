// The open clip, playing: before and after in step, or with an instruction's mask laid over it.

import { $, fill, h } from "../dom.js";
import { address, get } from "../server.js";
import { state, view } from "../state.js";
import { poster, versionOf } from "./grid.js";

const SPEEDS = [1, 2, 4, 0.5];
const SETTLING_MS = 90; // While an arrow key is held, no video is fetched or encoded.

let playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
let speed = 0;
let mask = -1;
let shown = "";
let fps = 25;
let videos = [];
let masks = [];
let timer;
let ahead = { id: null, controller: new AbortController() };

export function drawPlayer(detail) {
  const clip = detail && (detail.kind === "clip" ? detail.row : detail.clip);
  const instructions = detail?.row.instructions ?? [];
  masks = instructions.flatMap((instruction, index) => (instruction.region ? [index] : []));
  const index = masks[Math.min(mask, masks.length - 1)];
  const version = `${instructions[index]?.region} ${clip?.path}`;
  const overlay = index === undefined ? null : address("mask", { id: detail.id, index, of: version });
  $("mask").hidden = !masks.length;
  $("mask").setAttribute("aria-pressed", Boolean(overlay));
  fill($("mask"), overlay && instructions.length > 1 ? `Mask ${index + 1}` : "Mask");

  const key = JSON.stringify([detail?.kind, clip?.id, clip?.path, detail?.frame, overlay]);
  if (key === shown) return;
  for (const video of videos) {
    video.removeAttribute("src");
    video.load(); // Frees its connection.
  }
  if (ahead.id !== clip?.id) ahead.controller.abort();
  shown = key;
  fps = clip?.fps || 25;
  $("stage").replaceChildren(...(clip ? screens(detail, clip, overlay) : []));
  videos = [...$("stage").querySelectorAll("video")].sort(
    (a, b) => b.matches(".leads") - a.matches(".leads"),
  );
  $("transport").hidden = !videos.length;
  clearTimeout(timer);
  timer = setTimeout(start, SETTLING_MS);
}

function screens(detail, clip, overlay) {
  const { id, path, crop, width, height } = clip;
  const written = (...over) => [video("video", id, poster(id), "leads"), ...over];
  if (!path && !detail.frame) return [h("p.unplayable", {}, detail.no_source ?? "The clip has no video.")];
  if (detail.kind === "case" || !detail.frame) {
    return [screen("", width / height, written(overlay && h("video.mask", { "data-source": overlay })))];
  }
  const [across, down] = detail.frame;
  const source = (role, style) => video("source", id, poster(id, "before"), role, style);
  if (!isCropped(detail)) {
    return [
      screen("Before and after: nothing is cropped", width / height, path ? written() : source("leads")),
    ];
  }
  const box = (x, y, wide, high) =>
    `left: ${100 * x}%; top: ${100 * y}%; width: ${100 * wide}%; height: ${100 * high}%`;
  const outline = box(crop.x / across, crop.y / down, crop.width / across, crop.height / down);
  // A clip that was left out has no video of its own, so the source is shown through its crop.
  const through = box(-crop.x / crop.width, -crop.y / crop.height, across / crop.width, down / crop.height);
  const whole = (width / height) * (across / crop.width) * (crop.height / down);
  return [
    screen(`Before · ${across}×${down}`, whole, [source(), h("div.outline", { style: outline })]),
    screen(`After · ${width}×${height}`, width / height, path ? written() : source("leads", through)),
  ];
}

const isCropped = ({ row: { crop }, frame }) => crop.width < frame[0] - 1 || crop.height < frame[1] - 1;

// While one clip is watched, the source of the next is encoded, if it will be needed.
async function prepareNext() {
  const id = view().list[view().index + 1];
  if (state.tab !== "clip" || id === undefined || videos.some((video) => video.readyState < 2)) return;
  ahead = { id, controller: new AbortController() };
  const { signal } = ahead.controller;
  const detail = await get("clip", { id }, signal);
  if (detail.frame && (!detail.row.path || isCropped(detail))) {
    await fetch(address("source", { id }), { signal, headers: { Range: "bytes=0-0" } });
  }
}

function screen(label, ratio, content) {
  const picture = h("div.picture", { style: `--ratio: ${ratio || 16 / 9}`, "data-do": "play" }, content);
  return h("figure", {}, h("div.screen", {}, picture), label && h("figcaption", {}, label));
}

function video(route, id, picture, role, style) {
  const source = address(route, { id, of: versionOf(id) });
  return h("video", { "data-source": source, poster: picture, class: role, style });
}

function start() {
  for (const video of videos) {
    const screen = video.closest(".screen");
    const say = (text) => (text ? (screen.dataset.says = text) : delete screen.dataset.says);
    say("Preparing the video…");
    video.onloadeddata = () => {
      say("");
      prepareNext().catch(() => {}); // Its errors show once it is opened.
    };
    video.onerror = () => say("This video is gone, or can't be played.");
    Object.assign(video, { muted: true, loop: true, playsInline: true, src: video.dataset.source });
  }
  apply();
}

function apply() {
  for (const video of videos) {
    video.defaultPlaybackRate = video.playbackRate = SPEEDS[speed];
    if (playing && video.src)
      video.play().catch(() => {}); // It was replaced before it could start.
    else video.pause();
  }
  $("play").setAttribute("aria-label", playing ? "Pause" : "Play");
  fill($("speed"), `${SPEEDS[speed]}×`);
}

const frames = () => Math.round((videos[0]?.duration || 0) * fps);
const frame = () => Math.min(Math.floor((videos[0]?.currentTime ?? 0) * fps + 0.01), frames() - 1);

function seek(to) {
  playing = false;
  apply();
  for (const video of frames() ? videos : []) video.currentTime = (((to + frames()) % frames()) + 0.5) / fps;
}

function catchUpFactor(drift) {
  if (Math.abs(drift) < 1 / fps) return 1;
  return drift > 0 ? 0.8 : 1.25;
}

function follow() {
  const [leader, ...others] = videos;
  for (const video of others) {
    const drift = video.currentTime - leader.currentTime;
    if (video.readyState < 2 || video.seeking || leader.seeking) continue;
    if (Math.abs(drift) > (playing ? 0.4 * SPEEDS[speed] : 0.5 / fps)) video.currentTime = leader.currentTime;
    // A seek takes time of its own, so a small lag is made up by speed.
    else video.playbackRate = SPEEDS[speed] * catchUpFactor(drift);
  }
  const place = frames() ? `${frame() + 1} / ${frames()}` : "";
  if (place === $("frame").textContent) return;
  Object.assign($("scrubber"), { max: Math.max(0, frames() - 1), value: Math.max(0, frame()) });
  fill($("frame"), place);
}

export const step = (count) => seek(frame() + count);

export function togglePlay() {
  playing = !playing;
  apply();
}

export function nextSpeed() {
  speed = (speed + 1) % SPEEDS.length;
  apply();
}

export function nextMask() {
  mask = mask + 1 < masks.length ? mask + 1 : -1;
}

$("scrubber").addEventListener("input", (event) => seek(Number(event.target.value)));
setInterval(follow, 100);
apply();
