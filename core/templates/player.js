// Loops videos in step under one button and one slider. Each is stretched to the length of the first, so that
// edits with other frame rates show the same moment. Playing, pausing or seeking any one moves them all.
function playInStep(videos, button, slider) {
  const [leader, ...followers] = videos;
  const ready = (video) => video.duration > 0 && Number.isFinite(video.duration);
  const share = (video) => (ready(video) ? video.currentTime / video.duration : 0);
  const movedByUs = new Set();
  let frame = 0;

  function seek(place, except) {
    for (const video of videos.filter((it) => it !== except && ready(it))) {
      movedByUs.add(video);
      video.currentTime = place * video.duration;
    }
    slider.value = place;
  }

  function follow() {
    slider.value = share(leader);
    for (const video of followers.filter((it) => ready(leader) && ready(it) && !it.seeking && !it.ended)) {
      const behind = (share(leader) - share(video)) * leader.duration;
      // Seeking stutters, so a small lag is made up by speed.
      const haste = Math.abs(behind) < 0.02 ? 1 : 1 + Math.max(-0.5, Math.min(0.5, 3 * behind));
      const rate = Math.max(0.07, Math.min(16, (haste * video.duration) / leader.duration));
      if (Math.abs(video.playbackRate / rate - 1) > 0.02) video.playbackRate = rate;
      if (Math.abs(behind) > 0.5 && !leader.seeking) seek(share(leader), leader);
    }
    if (!leader.paused) frame = requestAnimationFrame(follow);
  }

  function play() {
    // A pause or an unloading that comes first rejects the promise, and is no fault.
    for (const video of videos) if (video.paused && !video.ended) video.play().catch(() => {});
  }

  const pause = () => videos.forEach((video) => video.pause());
  const toggle = () => (leader.paused ? (leader.ended && seek(0), play()) : pause());

  function show() {
    button.textContent = leader.paused ? "Play" : "Pause";
    cancelAnimationFrame(frame);
    if (!leader.paused) follow();
  }

  for (const video of videos) {
    Object.assign(video, { muted: true, playsInline: true, disablePictureInPicture: true });
    video.addEventListener("click", toggle);
    video.addEventListener("play", () => (video.paused || play(), show()));
    video.addEventListener("pause", () => {
      if (!video.paused || video.ended) return;
      pause();
      if (video === leader) seek(share(leader), leader);
      show();
    });
    video.addEventListener("seeked", () => movedByUs.delete(video) || seek(share(video), video));
  }
  leader.addEventListener("ended", () => (seek(0), play()));
  Object.assign(slider, { min: 0, max: 1, step: 0.001, value: 0 });
  slider.addEventListener("input", () => {
    const place = Math.min(Number(slider.value), 0.999);
    pause();
    seek(place);
  });
  button.addEventListener("click", toggle);
  return { play, pause, toggle };
}
