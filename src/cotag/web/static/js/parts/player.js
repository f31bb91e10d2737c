// Plays any video. A converted stream cannot seek, so the controls are our own: seeking in one
// asks the server for a new stream from that time.

import { get, url } from "../core/api.js";
import { button, h, icon, put } from "../core/dom.js";
import { clock } from "../core/format.js";

const SKIP_SECONDS = 5;
const UNPLAYABLE = "This video cannot be played. Its file may be damaged or have changed.";
let muted = false;

/** Begins at `start`, and pauses once on the last frame before `end`. */
export function player(file, { start = 0, end, poster, autoplay = true, onTime, signal }) {
  const frame = 1 / (file.rate || 25);
  const share = (time) => `${(100 * time) / file.duration}%`;
  const video = h("video", { poster, playsinline: true, preload: "auto", onclick: toggle });
  const toggler = button("Play or pause", toggle, { symbol: "play", key: "Space", bare: true });
  const muter = button("Mute", () => (video.muted = !video.muted), { symbol: "sound", bare: true });
  const readout = h("span", { class: "readout" });
  const problem = h("p", { class: "overlay", role: "alert", hidden: true });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: file.duration,
    step: "any",
    "aria-label": "Position",
    oninput: () => (dragging = true),
    onchange: () => seek(slider.valueAsNumber),
  });
  const shot = end && h("span", { style: { left: share(start), width: share(end - start) } });
  const element = h(
    "div",
    { class: "player" },
    video,
    problem,
    h(
      "div",
      { class: "transport" },
      toggler,
      end && button("Play the shot again", replay, { symbol: "undo", key: "R", bare: true }),
      h("div", { class: "scrubber" }, shot, slider),
      readout,
      muter,
      button("Full screen", fullScreen, { symbol: "enlarge", key: "F", bare: true }),
    ),
  );
  let direct = null;
  let origin = start;
  let stop = end;
  let dragging = false;
  let wantsPlay = autoplay;

  function showTime(time) {
    if (!dragging) slider.value = time;
    readout.textContent = slider.ariaValueText = `${clock(time)} / ${clock(file.duration)}`;
    onTime?.(time);
  }

  function seek(wanted, play = !video.paused) {
    const time = Math.max(0, Math.min(wanted, file.duration - frame));
    [dragging, stop] = [false, time >= start && time < end - 2 * frame ? end : null];
    showTime(time);
    wantsPlay = play;
    if (direct === null || signal.aborted) return;
    origin = direct ? 0 : time;
    if (direct) {
      video.src ||= url(`files/${file.number}/video`);
      // Aim inside the frame, since on its edge a browser may show the one before.
      video.currentTime = time + frame / 4;
    } else {
      video.src = url(`files/${file.number}/stream`, { start: time });
    }
    if (play) resume();
  }

  function resume() {
    if (!video.src) seek(slider.valueAsNumber, true);
    // A browser may refuse to start without a click, or be interrupted; the button then remains.
    else video.play().catch(() => {});
  }

  /** Ends the download, and with it any conversion. Playing loads the video again. */
  function release() {
    video.removeAttribute("src");
    video.load();
  }

  function toggle() {
    if (video.ended) replay();
    else if (video.paused) resume();
    else video.pause();
  }

  function replay() {
    seek(start, true);
  }

  function fullScreen() {
    return document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen();
  }

  function onFrame(_, { mediaTime }) {
    if (stop && !video.seeking && origin + mediaTime > stop - 2.5 * frame) {
      stop = null;
      video.pause();
    }
    video.requestVideoFrameCallback(onFrame);
  }

  function fail(message) {
    problem.textContent = message;
    problem.hidden = false;
  }

  /** Go on with a new stream, unless it was a stream that gave nothing at all. */
  function onError() {
    if (!direct && !video.currentTime) return fail(UNPLAYABLE);
    direct = false;
    seek(slider.valueAsNumber, wantsPlay);
  }

  for (const type of ["play", "pause", "emptied"]) {
    video.addEventListener(type, () => put(toggler, icon(video.paused ? "play" : "pause")));
  }
  video.addEventListener(
    "timeupdate",
    () => video.readyState && showTime(origin + video.currentTime),
  );
  video.addEventListener("pause", () => (wantsPlay = false));
  video.addEventListener("play", () => (wantsPlay = true));
  video.addEventListener("error", onError, { signal });
  video.addEventListener("volumechange", () => {
    muted = muter.ariaPressed = video.muted;
    put(muter, icon(muted ? "muted" : "sound"));
  });
  video.muted = muted;
  video.requestVideoFrameCallback(onFrame);
  signal.addEventListener("abort", release);

  showTime(start);
  get(`files/${file.number}/playback`).then(
    (how) => {
      direct = how.direct;
      if (wantsPlay) resume();
    },
    (error) => fail(error.message),
  );

  const keys = {
    " ": toggle,
    k: toggle,
    j: () => seek(slider.valueAsNumber - SKIP_SECONDS),
    l: () => seek(slider.valueAsNumber + SKIP_SECONDS),
    r: replay,
    f: fullScreen,
  };
  return { element, keys, seek, release };
}
