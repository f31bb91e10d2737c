// An item at full size: its photo, its video, or its keyframe and what to do if the file is away.

import { thumbnail, url } from "../core/api.js";
import { h } from "../core/dom.js";
import { player } from "./player.js";

/** An element, the keys that steer it, and for a video that plays its player's functions. */
export function stage({ id, file, start, end }, options) {
  const poster = thumbnail(id);
  if (file.online && file.kind === "video") return player(file, { start, end, poster, ...options });
  const picture = h("img", { src: poster, alt: file.id });
  if (file.online) {
    const sharp = h("img", { src: url(`files/${file.number}/photo`), alt: file.id });
    sharp.addEventListener("load", () => picture.replaceWith(sharp));
  }
  const advice = h(
    "p",
    { class: "overlay" },
    h("strong", {}, "This file is offline. "),
    `It was last seen at ${file.path}. Connect its disk, or if it has moved, run `,
    h("code", {}, "cotag relink OLD NEW"),
    ".",
  );
  return { element: h("div", { class: "player" }, picture, !file.online && advice), keys: {} };
}
