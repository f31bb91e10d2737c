// One video: its shots on a timeline, with a strip of scores for each concept.

import { address, amended, go } from "../core/address.js";
import { get, thumbnail } from "../core/api.js";
import { conceptInput, form, h, heading, svg } from "../core/dom.js";
import { hear } from "../core/events.js";
import { clock, count, fileFacts, fileName } from "../core/format.js";
import { bindKeys } from "../core/keys.js";
import { grid } from "../parts/grid.js";
import { stage } from "../parts/stage.js";

// A narrower shot has no room for its keyframe, and a long film would load thousands.
const MIN_PICTURED_SHARE = 0.015;
const RULER_MARKS = 4;
const CAPTION_TAGS = 3;

export async function videoPage(params, signal) {
  const path = `files/${Number(params.get("file"))}`;
  const added = params.getAll("strip");
  const [{ file, items }, main, chosen] = await Promise.all([
    get(path),
    get(`${path}/strips`),
    added.length ? get(`${path}/strips`, { concept: added }) : {},
  ]);
  const playhead = h("div", { class: "playhead" });
  const start = Number(params.get("at")) || 0;
  let position = start;
  const onTime = (time) => {
    position = time;
    playhead.style.left = `${(100 * time) / file.duration}%`;
  };
  const { id } = items.find(({ end }) => end > start) ?? items[0];
  const shown = stage({ id, file, start }, { autoplay: false, onTime, signal });
  bindKeys(document, shown.keys, signal);
  hear("viewing", () => shown.release?.(), signal);

  const seek = (time) => shown.seek?.(time, true);
  const strip = ([concept, scores]) =>
    lane(
      h("a", { href: address("/", { q: concept }) }, concept),
      area(items, scores, file.duration, seek),
    );
  const timeline = h(
    "div",
    { class: "timeline" },
    lane("", ruler(file.duration)),
    lane("Shots", shots(items, file.duration, seek)),
    Object.entries({ ...main, ...chosen }).map(strip),
    h("div", { class: "lane playhead-lane" }, h("span"), h("div", {}, playhead)),
  );
  const input = conceptInput({ id: "strip", placeholder: "Add a concept's strip", required: true });
  const add = ({ concept }) =>
    go(amended({ strip: [...added, concept], at: position.toFixed(3) }), { replace: true });
  const caption = ({ tags }) =>
    tags
      .slice(0, CAPTION_TAGS)
      .map(({ concept }) => concept)
      .join(", ");
  const hits = items.map((item) => ({ ...item, file, caption: caption(item) || "No tags" }));
  return h(
    "div",
    { class: "video-page" },
    heading(
      fileName(file),
      `${clock(file.duration)} · ${count(items.length, "item")} · ${fileFacts(file)}`,
    ),
    shown.element,
    h("section", { class: "panel", "aria-label": "Timeline" }, timeline, form({}, add, input)),
    grid(hits, { signal }),
  );
}

function lane(name, content) {
  return h("div", { class: "lane" }, h("span", { class: "name" }, name), content);
}

function ruler(duration) {
  const times = Array.from(
    { length: RULER_MARKS + 1 },
    (_, mark) => (mark * duration) / RULER_MARKS,
  );
  return h(
    "div",
    { class: "ruler" },
    times.map((time) => h("span", {}, clock(time))),
  );
}

/** For the pointer only: the keyboard has the slider above and the grid below. */
function shots(items, duration, seek) {
  const block = ({ id, start, end }) => {
    const share = (end - start) / duration;
    const style = { left: `${(100 * start) / duration}%`, width: `${100 * share}%` };
    const picture = share >= MIN_PICTURED_SHARE && h("img", { src: thumbnail(id), alt: "" });
    return h(
      "span",
      { style, title: `${clock(start)} – ${clock(end)}`, onclick: () => seek(start) },
      picture,
    );
  };
  return h("div", { class: "shots" }, items.map(block));
}

/** A bar for each item, as long as the item and as high as its score. */
function area(items, scores, duration, seek) {
  const bars = items.map(({ start, end }, index) => `M${start} 1V${1 - scores[index]}H${end}V1Z`);
  const onclick = (event) => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    seek((duration * (event.clientX - left)) / width);
  };
  const frame = {
    class: "strip",
    viewBox: `0 0 ${duration} 1`,
    preserveAspectRatio: "none",
    onclick,
  };
  return svg("svg", frame, svg("path", { d: bars.join("") }));
}
