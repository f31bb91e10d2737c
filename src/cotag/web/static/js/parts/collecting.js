// The active list, into which hits are collected. The library keeps lists; the browser, the choice.

import { get, post, remove } from "../core/api.js";
import { announce } from "../core/events.js";
import { count } from "../core/format.js";
import { toast } from "../core/toast.js";
import { turns } from "../core/turns.js";

const inTurn = turns();
// A toggle depends on the one before it, and on the entries that were loaded after that.
const togglesInTurn = turns();
let members = new Set();

/** Each tab has its own. A new tab begins with the one that was chosen last. */
export function activeList() {
  return sessionStorage.getItem("list") ?? localStorage.getItem("list") ?? "Selects";
}

/** Make a list the active one, and return its entries. */
export async function activate(name) {
  const entries = await inTurn(() => get("list", { name }));
  for (const storage of [sessionStorage, localStorage]) storage.setItem("list", name);
  members = new Set(entries.map(({ id }) => id));
  announce("collected", entries);
  return entries;
}

export function isCollected({ id }) {
  return members.has(id);
}

export function toggleCollected(hit) {
  return togglesInTurn(() => toggle(hit));
}

async function toggle({ id, start, end }) {
  const name = activeList();
  const adding = !members.has(id);
  await (adding ? post("list", { name, id, start, end }) : remove("list", { name, id }));
  await activate(name);
  toast(`${adding ? "Added to" : "Removed from"} “${name}”: ${count(members.size, "item")}`);
}

activate(activeList());
