// One short message at a time, at the foot of the window.

import { button, h, put } from "./dom.js";

const SHOWN_MS = 6000;
const region = h("div", { class: "toasts", role: "status" });
let timer;

export function toast(message, { error = false, undo, lasting = false } = {}) {
  // Everything outside an open dialog is covered and takes no clicks.
  const host = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (region.parentElement !== host) host.append(region);
  const action = undo && button("Undo", undo, { look: "quiet", key: "U" });
  put(region, h("div", { class: error ? "toast error" : "toast" }, h("span", {}, message), action));
  clearTimeout(timer);
  if (!lasting) timer = setTimeout(() => put(region), SHOWN_MS);
}
