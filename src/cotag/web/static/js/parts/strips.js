// A video's shots on a timeline, with a strip of scores for each concept.

import { address, amended, go } from "../core/address.js";
import { get, thumbnail } from "../core/api.js";
import { button, conceptInput, form, h, put, svg } from "../core/dom.js";
import { hear } from "../core/events.js";
import { clock, percent } from "../core/format.js";

// A narrower shot has no room for its keyframe, and a long film would load thousands.
const MIN_PICTURED_SHARE = 0.015;
const RULER_MARKS = 4;

/** The panel, and `showTime`, which moves its playhead. The address holds the chosen strips. */
export async function timeline(file, items, seek, signal) {
  const params = new URLSearchParams(location.search);
  const [added, hidden] = [new Set(params.getAll("strip")), new Set(params.getAll("hide"))];
  const playhead = h("div", { class: "playhead" });
  const lanes = h("div", { class: "strips" });
  const itemAt = (time) =>
    Math.max(
      items.findLastIndex(({ start }) => start <= time + 0.001),
      0,
    );
  let values = [];
  let position = 0;

  function showValues(time) {
    const index = itemAt(time);
    for (const [value, scores] of values) value.textContent = percent(scores[index]);
  }

  function showTime(time) {
    position = time;
    playhead.style.left = `${(100 * time) / file.duration}%`;
    if (!lanes.querySelector(".strip:hover")) showValues(time);
  }

  function strip([concept, scores]) {
    const value = h("span", { class: "score" });
    values.push([value, scores]);
    const timeOf = (event) => {
      const { left, width } = event.currentTarget.getBoundingClientRect();
      return (file.duration * (event.clientX - left)) / width;
    };
    const bars = area(items, scores, file.duration, {
      onclick: (event) => seek(timeOf(event)),
      onmousemove: (event) => showValues(timeOf(event)),
      onmouseleave: () => showValues(position),
    });
    const drop = () => choose(concept, false);
    return lane(
      [
        h("a", { class: "name", href: address("/", { q: concept }) }, concept),
        value,
        button(`Remove the strip of ${concept}`, drop, { symbol: "no", look: "quiet", bare: true }),
      ],
      bars,
    );
  }

  const strips = (concept) => get(`files/${file.number}/strips`, { concept });

  async function load() {
    const [main, chosen] = await Promise.all([strips(), added.size ? strips([...added]) : {}]);
    const shown = Object.entries({ ...main, ...chosen }).filter(([name]) => !hidden.has(name));
    values = [];
    put(lanes, shown.map(strip));
    showValues(position);
  }

  function choose(concept, wanted) {
    (wanted ? hidden : added).delete(concept);
    (wanted ? added : hidden).add(concept);
    go(amended({ strip: [...added], hide: [...hidden] }), { shown: true });
    return load();
  }

  const input = conceptInput({ placeholder: "Add a concept's strip", required: true });
  const add = async ({ concept }) => {
    const [name] = Object.keys(await strips(concept));
    input.value = "";
    await choose(name, true);
  };
  hear("labelled", load, signal);
  await load();
  const element = h(
    "section",
    { class: "panel", "aria-label": "Timeline" },
    h(
      "div",
      { class: "timeline" },
      lane("", ruler(file.duration)),
      lane("Shots", shots(items, file.duration, seek)),
      lanes,
      h("div", { class: "lane playhead-lane" }, h("span"), h("div", {}, playhead)),
    ),
    form({}, add, input),
  );
  return { element, showTime };
}

function lane(title, content) {
  return h("div", { class: "lane" }, h("span", { class: "title" }, title), content);
}

function ruler(duration) {
  const mark = (_, index) => h("span", {}, clock((index * duration) / RULER_MARKS));
  return h("div", { class: "ruler" }, Array.from({ length: RULER_MARKS + 1 }, mark));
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
function area(items, scores, duration, listeners) {
  const bars = items.map(({ start, end }, index) => `M${start} 1V${1 - scores[index]}H${end}V1Z`);
  const frame = { class: "strip", viewBox: `0 0 ${duration} 1`, preserveAspectRatio: "none" };
  return svg("svg", { ...frame, ...listeners }, svg("path", { d: bars.join("") }));
}
