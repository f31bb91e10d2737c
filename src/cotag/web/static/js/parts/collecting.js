// The active list, into which hits are collected. The library keeps lists; the browser, the choice.

import { get, post, remove } from "../core/api.js";
import { announce } from "../core/events.js";
import { count } from "../core/format.js";
import { toast } from "../core/toast.js";

let members = new Set();

export function activeList() {
  return localStorage.getItem("list") ?? "Selects";
}

export async function activate(name) {
  localStorage.setItem("list", name);
  members = new Set((await get("list", { name })).map(({ id }) => id));
  announce("collected");
}

export function isCollected({ id }) {
  return members.has(id);
}

export async function toggleCollected({ id, start, end }) {
  const name = activeList();
  const adding = !members.has(id);
  await (adding ? post("list", { name, id, start, end }) : remove("list", { name, id }));
  await activate(name);
  toast(`${adding ? "Added to" : "Removed from"} “${name}”: ${count(members.size, "item")}`);
}

activate(activeList());
