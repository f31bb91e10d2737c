// What a page says in place of its content: what happened, and what to do next.

import { refresh } from "../core/address.js";
import { get } from "../core/api.js";
import { h, icon } from "../core/dom.js";
import { hear } from "../core/events.js";
import { addFolderButton } from "./folders.js";

export function notice(symbol, title, ...advice) {
  return h("section", { class: "notice" }, icon(symbol), h("h2", {}, title), advice);
}

/** The first steps if the library is empty, else null. The page fills when items arrive. */
export async function emptyLibrary(signal) {
  const { items, problems } = await get("info");
  if (items) return null;
  hear("grown", refresh, signal);
  return notice(
    "film",
    "This library is empty",
    h("p", {}, "Choose a folder of videos and photos. They appear here while it is indexed."),
    addFolderButton(),
    problems.length > 0 && h("a", { href: "/library" }, "See the files that could not be read"),
  );
}
