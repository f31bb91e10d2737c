// A list as a sequence: its clips in order beside a player, to reorder, trim and play through.

import { amended, refresh } from "../core/address.js";
import { patch, post, remove, thumbnail } from "../core/api.js";
import { button, field, h, put } from "../core/dom.js";
import { hear } from "../core/events.js";
import { clock, fileName, length } from "../core/format.js";
import { bindKeys } from "../core/keys.js";
import { reorderable } from "../core/reorder.js";
import { offlineBadge } from "./card.js";
import { changeList } from "./collecting.js";
import { stage } from "./stage.js";

const STILL_MS = 3000;

export function sequence(entries, signal) {
  const list = h("ol", { class: "clips", "aria-label": "Clips" });
  const screen = h("div", { class: "bench" });
  // A clip that was dropped keeps its row, with no entry, so that it can be put back in its place.
  const clips = new Map();
  const kept = () => [...list.children].map((row) => clips.get(row)).filter(({ entry }) => entry);
  const playAll = button("Play the list", () => show(kept()[0], true), { symbol: "play" });
  let life = new AbortController();

  function row(clip) {
    const element = h("li", { "data-id": clip.id });
    const [range, dropper] = [h("small"), h("span")];
    const flip = () => (clip.entry ? drop(clip) : restore(clip));
    clip.element = element;
    clip.update = () => {
      element.classList.toggle("dropped", !clip.entry);
      range.textContent = clip.end ? rangeText(clip) : "Photo";
      const [label, symbol] = clip.entry ? ["Drop from the list", "no"] : ["Put back", "undo"];
      const focused = dropper.contains(document.activeElement);
      put(dropper, button(label, flip, { symbol, look: "quiet", bare: true }));
      if (focused) dropper.firstChild.focus();
    };
    clip.update();
    clips.set(element, clip);
    return put(
      element,
      button("Move: drag, or press ↑ or ↓", null, {
        symbol: "grip",
        look: "quiet grip",
        bare: true,
      }),
      h(
        "button",
        { class: "clip", onclick: () => show(clip, false, true) },
        h("img", { src: thumbnail(clip.id), alt: "", loading: "lazy" }),
        h("span", {}, h("span", { class: "name" }, fileName(clip.file)), range),
        !clip.file.online && offlineBadge(),
      ),
      dropper,
    );
  }

  function drop(clip) {
    return changeList(async (name) => {
      if (clip.entry) await remove("list", { name, entry: clip.entry });
      clip.entry = null;
      clip.update();
      return "Removed from";
    });
  }

  async function restore(clip) {
    const { id, start, end } = clip;
    const above = [...list.children].slice(0, [...list.children].indexOf(clip.element));
    const index = above.filter((element) => clips.get(element).entry).length;
    const now = await changeList((name) => post("list", { name, id, start, end, index }));
    clip.entry = now[index].entry;
    clip.update();
  }

  function change(clip, changes) {
    const send = (name) => patch("list", { name, entry: clip.entry, ...changes });
    // The page shows a change at once, so it must go back to what is stored if that fails.
    return changeList(send).catch((error) => {
      refresh();
      throw error;
    });
  }

  function trimmer(clip, shown, until) {
    const problem = h("p", { class: "problem", role: "alert" });
    const inputs = {};
    const fill = () => {
      for (const [edge, input] of Object.entries(inputs))
        input.value = Number(clip[edge].toFixed(3));
    };
    async function trim(edge, seconds) {
      const { start, end } = { ...clip, [edge]: Math.min(seconds, clip.file.duration) };
      const valid = start >= 0 && start < end;
      put(problem, !valid && "The in point must lie before the out point.");
      if (!valid) return;
      Object.assign(clip, { start, end }).update();
      shown.setRange?.(start, end);
      fill();
      if (clip.entry) await change(clip, { start, end });
    }
    // The frame on screen belongs to the clip, at either end.
    const mark = { start: () => shown.now(), end: () => shown.now() + shown.frame };
    const control = (edge, label, key) => {
      const onchange = ({ target }) => trim(edge, target.valueAsNumber);
      const here = () => trim(edge, mark[edge]());
      inputs[edge] = h("input", { type: "number", min: 0, step: "any", onchange });
      if (shown.now) bindKeys(document, { [key.toLowerCase()]: here }, until);
      return [
        field(`${label}, in seconds`, inputs[edge]),
        shown.now && button(`Set ${label.toLowerCase()} here`, here, { key }),
      ];
    };
    const controls = [control("start", "In", "I"), control("end", "Out", "O"), problem];
    fill();
    return controls;
  }

  /** With `onwards`, each clip that ends is followed by the next. */
  function show(clip, onwards, autoplay = onwards) {
    if (!clip) return;
    life.abort();
    life = new AbortController();
    const until = AbortSignal.any([signal, life.signal]);
    const following = () => kept()[kept().indexOf(clip) + 1];
    const onEnd = () => onwards && !until.aborted && show(following(), true);
    const shown = stage(clip, { autoplay, onEnd, signal: until });
    if (!shown.seek) setTimeout(onEnd, STILL_MS);
    bindKeys(document, shown.keys, until);
    hear("viewing", () => shown.pause?.(), until);
    const tags = h("a", { class: "button", href: amended({ item: clip.id }) }, "Tags");
    const tools = h("div", { class: "tools" }, clip.end && trimmer(clip, shown, until), tags);
    put(screen, shown.element, tools);
    for (const element of list.children) element.ariaCurrent = element === clip.element || null;
    if (onwards) list.scrollTop = clip.element.offsetTop - list.clientHeight / 3;
  }

  put(
    list,
    entries.map((entry) => row({ ...entry })),
  );
  reorderable(list, (element) => {
    const clip = clips.get(element);
    return clip.entry && change(clip, { index: kept().indexOf(clip) });
  });
  show(kept()[0], false);
  return { element: h("div", { class: "sequence" }, screen, list), playAll };
}

function rangeText({ start, end }) {
  return `${clock(start)} – ${clock(end)} · ${length(end - start)}`;
}
