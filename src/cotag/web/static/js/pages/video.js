// One video: the player, its transcript, its timeline and its shots.

import { get } from "../core/api.js";
import { h, heading } from "../core/dom.js";
import { hear } from "../core/events.js";
import { clock, count, fileFacts, fileName } from "../core/format.js";
import { bindKeys } from "../core/keys.js";
import { grid } from "../parts/grid.js";
import { stage } from "../parts/stage.js";
import { timeline } from "../parts/strips.js";
import { transcript } from "../parts/transcript.js";

const CAPTION_TAGS = 3;

export async function videoPage(params, signal) {
  const path = `files/${Number(params.get("file"))}`;
  const { file, items } = await get(path);
  const start = Number(params.get("at")) || 0;
  const seek = (time) => shown.seek?.(time);
  const strips = file.kind === "video" && (await timeline(file, items, seek, signal));
  const words = transcript(file, seek, signal);
  const onTime = (time) => [strips, words].forEach(({ showTime }) => showTime?.(time));
  const { id } = items.find(({ end }) => end > start) ?? items[0];
  const shown = stage({ id, file, start }, { autoplay: false, onTime, signal });
  bindKeys(document, shown.keys, signal);
  hear("viewing", () => shown.pause?.(), signal);

  const hits = items.map((item) => ({ ...item, file, caption: caption(item) }));
  const recaption = async () => {
    const captions = new Map((await get(path)).items.map((item) => [item.id, caption(item)]));
    for (const hit of hits) hit.caption = captions.get(hit.id);
  };
  return h(
    "div",
    { class: "video-page" },
    heading(
      fileName(file),
      `${clock(file.duration)} · ${count(items.length, "item")} · ${fileFacts(file)}`,
    ),
    h("div", { class: "screen" }, shown.element, words.element),
    strips.element,
    strips && (await grid(hits, { onLabel: recaption, signal })),
  );
}

function caption({ tags }) {
  const names = tags.slice(0, CAPTION_TAGS).map(({ concept }) => concept);
  return names.join(", ") || "No tags";
}
