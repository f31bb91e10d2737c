// Collected lists. The one on show is the active one, which further hits are collected into.

import { address, go } from "../core/address.js";
import { get, patch, post, remove } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { button, field, h, heading, nameInput, put } from "../core/dom.js";
import { hear } from "../core/events.js";
import { count, length } from "../core/format.js";
import { FIRST_LIST, activate, activeList } from "../parts/collecting.js";
import { exportButton } from "../parts/exporter.js";
import { notice } from "../parts/notice.js";
import { sequence } from "../parts/sequence.js";

const listAddress = (name) => address("/lists", { name });

export async function listsPage(params, signal) {
  const name = params.get("name") || activeList();
  const [entries, sizes] = await Promise.all([activate(name), get("lists")]);
  const clips = entries.length > 0 && sequence(entries, signal);
  const [facts, chips] = [h("span"), h("nav", { class: "chips", "aria-label": "Lists" })];
  const summarise = (entries) => {
    const seconds = entries.reduce((sum, { start, end }) => sum + (end - start), 0);
    const parts = [count(entries.length, "item"), seconds && length(seconds)];
    put(facts, [...parts, "hits you collect go here"].filter(Boolean).join(" · "));
    put(chips, Object.entries({ ...sizes, [name]: entries.length }).map(chip(name)));
  };
  summarise(entries);
  hear("collected", summarise, signal);
  const advice = h(
    "p",
    {},
    "Search, then press ",
    h("kbd", {}, "C"),
    " on a hit or click its bookmark.",
  );
  return h(
    "div",
    {},
    heading(
      name,
      facts,
      button("New list", create, { symbol: "add" }),
      name in sizes && [
        button("Rename", () => rename(name), { symbol: "edit" }),
        button("Delete", () => discard(name), { symbol: "delete" }),
      ],
      clips && [clips.playAll, exportButton(`“${name}”`, { list: name })],
    ),
    chips,
    clips ? clips.element : notice("collect", "This list is empty", advice),
  );
}

function chip(active) {
  return ([name, size]) =>
    h(
      "a",
      { class: "chip", href: listAddress(name), "aria-current": name === active && "true" },
      name,
      h("small", {}, size),
    );
}

function create() {
  const act = ({ name }) => post("lists", { name }).then(() => name.trim());
  const done = (name) => go(listAddress(name));
  ask({ title: "New list", verb: "Create", act, done }, field("Name", nameInput()));
}

function rename(old) {
  const act = ({ name }) => patch("lists", { name: old, new: name }).then(() => name.trim());
  const done = (name) => go(listAddress(name), { replace: true });
  const input = nameInput({ value: old });
  ask({ title: `Rename “${old}”`, verb: "Rename", act, done }, field("Name", input));
}

function discard(name) {
  const act = () => remove("list", { name }).then(() => get("lists"));
  const done = (left) => go(listAddress(Object.keys(left).at(-1) ?? FIRST_LIST), { replace: true });
  ask(
    { title: `Delete “${name}”?`, verb: "Delete", act, done },
    h("p", {}, "The list is deleted. Its items stay in the library."),
  );
}
