// Feeds a video element with a file that the server converts as it goes. It uses Media Source
// Extensions, since Safari plays from an address only what has a known length.

import { request, url } from "../core/api.js";
import { next, sleep, turns } from "../core/turns.js";

// The server converts no faster than its answer is read.
const AHEAD_SECONDS = 10;
const WAIT_MS = 200;

/** Gives the function to call before each seek. The element keeps the file's own clock. */
export function streamInto(video, file, onError, signal) {
  // An iPhone has only the managed kind, which does not go with AirPlay.
  const source = new (window.MediaSource ?? ManagedMediaSource)();
  video.disableRemotePlayback = true;
  video.src = URL.createObjectURL(source);
  const opened = next(source, "sourceopen").then(() => URL.revokeObjectURL(video.src));
  const inTurn = turns();
  let buffer;
  let reading = new AbortController();
  let filling = false;

  /** The seconds that have arrived from a time on. */
  function ahead(time) {
    const { buffered } = video;
    const ends = Array.from({ length: buffered.length }, (_, range) =>
      buffered.start(range) <= time ? buffered.end(range) : 0,
    );
    return Math.max(0, ...ends) - time;
  }

  async function clear(type) {
    if (buffer) {
      buffer.remove(0, Infinity);
      await next(buffer, "updateend");
      buffer.abort();
    }
    source.duration = file.duration;
    buffer ??= source.addSourceBuffer(type);
  }

  async function feed(start, signal) {
    const response = await request(url(`files/${file.number}/stream`, { start }), { signal });
    await opened;
    await clear(response.headers.get("Content-Type"));
    buffer.timestampOffset = start;
    filling = !signal.aborted;
    const reader = response.body.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      buffer.appendBuffer(read.value);
      await next(buffer, "updateend");
      while (ahead(video.currentTime) > AHEAD_SECONDS && !signal.aborted) await sleep(WAIT_MS);
    }
    source.endOfStream();
  }

  return (time) => {
    if (filling && ahead(time) > 0) return;
    reading.abort();
    [reading, filling] = [new AbortController(), false];
    const until = AbortSignal.any([signal, reading.signal]);
    inTurn(() => feed(time, until)).catch((error) => until.aborted || onError(error));
  };
}
