// Loops videos in step under one button and one slider. Each is stretched to the length of the first, so that
// edits with other frame rates show the same moment. Playing, pausing or seeking any one moves them all.
// A video's `data-covers` says that it stands for only that share of the first. It then waits at its end.
function playInStep(videos, button, slider) {
  const [leader] = videos;
  const ready = (video) => video.duration > 0 && Number.isFinite(video.duration);
  const covers = (video) => Number(video.dataset.covers ?? 1);
  const share = (video) => (ready(video) ? (covers(video) * video.currentTime) / video.duration : 0);
  const movedByUs = new Set();
  let frame = 0;

  function move(video, place) {
    movedByUs.add(video);
    video.currentTime = Math.min(1, place / covers(video)) * video.duration;
  }

  function showPlace(place) {
    slider.value = place;
    for (const video of videos) video.classList.toggle("over", place > covers(video) + 0.01);
  }

  function seek(place, except) {
    for (const video of videos) if (video !== except && ready(video)) move(video, place);
    showPlace(place);
  }

  // Whoever is ahead slows down for the last one. Seeking to catch up would stall a busy machine further.
  function follow() {
    const playing = ready(leader) ? videos.filter((video) => ready(video) && !video.error && !video.ended) : [];
    const last = Math.min(...playing.map(share));
    for (const video of playing) {
      const lead = (share(video) - last) * leader.duration;
      const pace = lead < 0.04 ? 1 : 1 - 3 * lead;
      const rate = Math.max(0.07, Math.min(16, (pace * video.duration) / (covers(video) * leader.duration)));
      if (Math.abs(video.playbackRate / rate - 1) > 0.02) video.playbackRate = rate;
    }
    showPlace(share(leader));
    if (!leader.paused) frame = requestAnimationFrame(follow);
  }

  function play() {
    // A pause or an unloading that comes first rejects the promise, and is no fault.
    for (const video of videos) if (video.src && video.paused && !video.ended) video.play().catch(() => {});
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
    video.addEventListener("loadedmetadata", () => {
      if (video === leader) return;
      move(video, share(leader)); // It has come late, and joins the others.
      if (!leader.paused) play();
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
