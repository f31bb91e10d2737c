// The active list, into which hits are collected. The library keeps lists; the browser, the choice.

import { get, post, remove } from "../core/api.js";
import { announce } from "../core/events.js";
import { count } from "../core/format.js";
import { toast } from "../core/toast.js";
import { turns } from "../core/turns.js";

export const FIRST_LIST = "Selects";
const MAX_LOOKED_UP = 1000;
// A change depends on the one before it, and on the entries that were loaded after that.
const inTurn = turns();
let entries = [];
// The server knows which entry a hit became, also once it is trimmed. It is asked as hits are shown.
const looked = new Map();
const unknown = new Set();

const clipOf = ({ file, start, end }) => JSON.stringify({ file: file.number, start, end });

/** Each tab has its own. A new tab begins with the one that was chosen last. */
export function activeList() {
  return sessionStorage.getItem("list") ?? localStorage.getItem("list") ?? FIRST_LIST;
}

async function lookUp(clips) {
  const asked = { name: activeList(), clips: clips.map((clip) => JSON.parse(clip)) };
  const found = clips.length ? await post("list/lookup", asked) : [];
  clips.forEach((clip, index) => looked.set(clip, found[index]));
}

async function load(name) {
  entries = await get("list", { name });
  for (const storage of [sessionStorage, localStorage]) storage.setItem("list", name);
  looked.clear();
  for (const entry of entries) looked.set(clipOf(entry), entry.entry);
  announce("collected", entries);
  return entries;
}

/** Make a list the active one, or load it again, and return its entries. */
export function activate(name = activeList()) {
  return inTurn(() => load(name));
}

/** As far as is known. If it is not, `collected` is announced once it is. */
export function isCollected(hit) {
  const clip = clipOf(hit);
  if (!looked.has(clip) && entries.some(({ file }) => file.number === hit.file.number)) {
    if (!unknown.size) inTurn(lookUpUnknown);
    if (unknown.size < MAX_LOOKED_UP) unknown.add(clip);
  }
  return Boolean(looked.get(clip));
}

async function lookUpUnknown() {
  const clips = [...unknown];
  unknown.clear();
  await lookUp(clips);
  announce("collected", entries);
}

/** `steps` changes the active list, whose name it is given, and may say what it did. */
export function changeList(steps) {
  return inTurn(async () => {
    const name = activeList();
    const deed = await steps(name);
    await load(name);
    if (deed) toast(`${deed} “${name}”: ${count(entries.length, "item")}`);
    return entries;
  });
}

export function collect(hits) {
  return changeList(async (name) => {
    for (const { id, start, end } of hits) await post("list", { name, id, start, end });
    return "Added to";
  });
}

export function toggleCollected(hit) {
  return changeList(async (name) => {
    await lookUp([clipOf(hit)]);
    const [{ id, start, end }, entry] = [hit, looked.get(clipOf(hit))];
    await (entry ? remove("list", { name, entry }) : post("list", { name, id, start, end }));
    return entry ? "Removed from" : "Added to";
  });
}

activate();
