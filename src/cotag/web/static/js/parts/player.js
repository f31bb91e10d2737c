// Plays any video, as it is or converted, with controls that know where the shot lies.

import { ServerError, get, url } from "../core/api.js";
import { button, h, icon, put } from "../core/dom.js";
import { clock } from "../core/format.js";
import { streamInto } from "./stream.js";

const SKIP_SECONDS = 5;
const UNPLAYABLE = "This file cannot be played. It may be damaged or have changed.";
let muted = false;

/** Begins at `start`, pauses once on the last frame before `end`, and then calls `onEnd`. */
export function player(file, { start = 0, end, poster, autoplay = true, onTime, onEnd, signal }) {
  const frame = 1 / (file.rate || 25);
  const share = (time) => `${(100 * time) / file.duration}%`;
  const video = h("video", { poster, playsinline: true, preload: "auto", onclick: toggle });
  const control = (label, onclick, symbol, key) =>
    button(label, onclick, { symbol, key, bare: true, "data-repeats": true });
  const toggler = control("Play or pause", toggle, "play", "Space");
  const muter = control("Mute", () => (video.muted = !video.muted), "sound");
  const readout = h("span", { class: "readout" });
  const problem = h("p", { class: "overlay", role: "alert", hidden: true });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: file.duration - frame,
    step: "any",
    "aria-label": "Position",
    oninput: () => drag(true),
    onchange: () => drag(false),
  });
  const shot = h("span");
  const element = h(
    "div",
    { class: "player" },
    video,
    problem,
    h(
      "div",
      { class: "transport" },
      toggler,
      end && control("Play the shot again", replay, "undo", "R"),
      h("div", { class: "scrubber" }, end && shot, slider),
      readout,
      muter,
      control("Full screen", fullScreen, "enlarge", "F"),
    ),
  );
  let position = start;
  let stop = end;
  let wantsPlay = autoplay;
  let dragging = false;
  let prepare = null;
  let loaded = new AbortController();
  let converted = false;
  let failedAt = null;

  function showTime(time) {
    position = time;
    if (!dragging) slider.value = time;
    readout.textContent = slider.ariaValueText = `${clock(time)} / ${clock(file.duration)}`;
    onTime?.(time);
  }

  /** From a shot's last frames, playing goes on past its end. */
  function armStop() {
    stop = position <= start || position < end - 2 * frame ? end : null;
  }

  function setRange(from, to) {
    [start, end] = [from, to];
    armStop();
    Object.assign(shot.style, { left: share(start), width: share(end - start) });
  }

  function seek(wanted, play = wantsPlay) {
    showTime(Math.max(0, Math.min(wanted, file.duration - frame)));
    armStop();
    wantsPlay = play;
    if (!prepare) return;
    prepare(position);
    if (video.readyState) aim();
    // A browser may refuse to start without a click, or be interrupted; the button then remains.
    if (play) video.play().catch(() => {});
  }

  /** Inside the frame, since on its edge a browser may show the one before. */
  function aim() {
    video.currentTime = position + frame / 4;
  }

  /** While the slider moves, each picture is shown before the next is asked for. */
  function drag(goesOn) {
    dragging = goesOn;
    if (!dragging || !video.seeking) seek(slider.valueAsNumber);
  }

  function pause() {
    wantsPlay = false;
    video.pause();
  }

  /** The start of the frame on screen, which is where a cut can be made. */
  function now() {
    const shown = video.readyState && !video.seeking ? video.currentTime : position;
    return Math.floor(shown / frame + 0.01) * frame;
  }

  function step(frames) {
    pause();
    seek(now() + frames * frame);
  }

  function toggle() {
    if (video.ended) replay();
    else if (!video.paused) pause();
    else if (video.readyState) video.play().catch(() => {});
    else seek(position, true);
  }

  function replay() {
    seek(start, true);
  }

  function fullScreen() {
    if (document.fullscreenElement) return document.exitFullscreen();
    return element.requestFullscreen ? element.requestFullscreen() : video.webkitEnterFullscreen();
  }

  function stopAtEnd(time) {
    if (!stop || video.seeking || time < stop - 2.5 * frame) return;
    const last = stop - frame;
    stop = null;
    pause();
    // A busy or hidden page hears of the end late, and a busy Firefox's clock lags its picture.
    if (video.currentTime > last + frame / 2 || video.currentTime < last - 2 * frame) seek(last);
    onEnd?.();
  }

  function onFrame(_, { mediaTime }) {
    stopAtEnd(mediaTime);
    video.requestVideoFrameCallback(onFrame);
  }

  function fail(error) {
    problem.textContent = error instanceof ServerError ? error.message : UNPLAYABLE;
    problem.hidden = false;
  }

  async function load() {
    loaded.abort();
    [loaded, prepare] = [new AbortController(), null];
    const until = AbortSignal.any([signal, loaded.signal]);
    const { direct } = await get(`files/${file.number}/playback`);
    if (until.aborted) return;
    converted ||= !direct;
    if (!converted) video.src = url(`files/${file.number}/video`);
    prepare = converted ? streamInto(video, file, onError, until) : () => {};
    seek(position);
  }

  /** Go on with a new conversion once the server answers, unless one has failed at this point. */
  function onError(error) {
    if (!prepare) return;
    if (converted && position === failedAt) return fail(error);
    [failedAt, converted] = [converted ? position : null, true];
    load().catch(fail);
  }

  const listeners = {
    loadedmetadata: aim,
    play: () => (wantsPlay = true),
    pause: () => video.error || (wantsPlay = false),
    seeked: () => dragging && Math.abs(slider.valueAsNumber - position) > frame && drag(true),
    ended: () => stopAtEnd(Infinity),
    error: onError,
    timeupdate() {
      if (!video.readyState || video.seeking || !video.played.length) return;
      // After a seek the time that was asked for stands, not the one aimed at.
      if (Math.abs(video.currentTime - position) > frame / 2) showTime(video.currentTime);
      if (!video.paused) stopAtEnd(video.currentTime - frame);
    },
    volumechange() {
      muted = muter.ariaPressed = video.muted;
      put(muter, icon(muted ? "muted" : "sound"));
    },
  };
  for (const [type, listener] of Object.entries(listeners)) {
    video.addEventListener(type, listener, { signal });
  }
  for (const type of ["play", "pause", "emptied"]) {
    video.addEventListener(type, () => put(toggler, icon(video.paused ? "play" : "pause")));
  }
  video.muted = muted;
  // Safari lets an element play later only if it is loaded during the click.
  video.load();
  video.requestVideoFrameCallback?.(onFrame);
  signal.addEventListener("abort", () => {
    video.removeAttribute("src");
    video.load();
  });
  setRange(start, end);
  showTime(start);
  load().catch(fail);

  const keys = {
    " ": toggle,
    k: toggle,
    j: () => seek(position - SKIP_SECONDS),
    l: () => seek(position + SKIP_SECONDS),
    ",": () => step(-1),
    ".": () => step(1),
    r: replay,
    f: fullScreen,
  };
  return { element, keys, seek, pause, setRange, now, frame };
}
