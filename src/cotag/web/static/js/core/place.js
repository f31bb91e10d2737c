// Where each page was left, so that Back, Forward and reloading return there. Each tab has its own.

import { NO_ITEM, amended } from "./address.js";

let key;
let notes = {};

history.scrollRestoration = "manual";
addEventListener("pagehide", leavePlace);

/** What the page notes beside its `scroll`, and finds again when the user returns. */
export function place() {
  return notes;
}

export function enterPlace(returning) {
  // Less likely items only lengthen a page.
  key = `place ${amended({ ...NO_ITEM, all: null })}`;
  notes = (returning && JSON.parse(sessionStorage.getItem(key))) || {};
}

export function leavePlace() {
  if (key) sessionStorage.setItem(key, JSON.stringify({ ...notes, scroll: scrollY }));
}
