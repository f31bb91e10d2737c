// An item at full size: its photo, its video, or its keyframe and what to do if the file is away.

import { thumbnail, url } from "../core/api.js";
import { h, put } from "../core/dom.js";
import { next } from "../core/turns.js";
import { outline } from "./explanation.js";
import { player } from "./player.js";

/** An element, the keys that steer it, and the player's functions or a photo's `showRegion`. */
export function stage({ id, file, start, end }, options) {
  const poster = thumbnail(id);
  if (file.online && file.kind !== "photo") return player(file, { start, end, poster, ...options });
  const picture = h("img", { src: poster, alt: file.id });
  const marks = h("div", { class: "marks" });
  if (file.online) {
    const sharp = h("img", { src: url(`files/${file.number}/photo`), alt: file.id });
    sharp.addEventListener("load", () => picture.replaceWith(sharp));
  }
  const loaded = next(picture, "load");
  const showRegion = async (region) => {
    await loaded;
    put(marks, region && outline(region, picture.naturalWidth, picture.naturalHeight));
  };
  const advice = h(
    "p",
    { class: "overlay" },
    h("strong", {}, "This file is offline. "),
    `It was last seen at ${file.path}. Connect its disk, or if it has moved, `,
    h("a", { href: "/library" }, "relink its folder"),
    ".",
  );
  const element = h("div", { class: "player" }, picture, marks, !file.online && advice);
  return { element, keys: {}, showRegion };
}
