// Collected lists. The one on show is the active one, which further hits are collected into.

import { address, go, refresh } from "../core/address.js";
import { get, remove } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { button, field, h, heading, nameInput, put } from "../core/dom.js";
import { hear } from "../core/events.js";
import { count, length } from "../core/format.js";
import { activate, activeList } from "../parts/collecting.js";
import { exportButton } from "../parts/exporter.js";
import { grid } from "../parts/grid.js";
import { notice } from "../parts/notice.js";

const listAddress = (name) => address("/lists", { name });

export async function listsPage(params, signal) {
  const name = params.get("name") || activeList();
  const hits = await activate(name);
  const head = h("div", {}, await summary(name, hits));
  // The card of an entry that was taken off stays, so that it can be put back.
  hear("collected", async (entries) => put(head, await summary(name, entries)), signal);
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
    head,
    hits.length ? await grid(hits, { signal }) : notice("collect", "This list is empty", advice),
  );
}

async function summary(name, hits) {
  const sizes = { ...(await get("lists")), [name]: hits.length };
  const seconds = hits.reduce((sum, { start, end }) => sum + (end - start), 0);
  const chip = ([other, size]) =>
    h(
      "a",
      { class: "chip", href: listAddress(other), "aria-current": other === name && "true" },
      other,
      h("small", {}, size),
    );
  const facts = [
    count(hits.length, "item"),
    seconds && `${length(seconds)} of video`,
    "hits you collect go here",
  ];
  return [
    heading(
      name,
      facts.filter(Boolean).join(" · "),
      button("New list", create, { symbol: "add" }),
      hits.length > 0 && [
        button("Delete", () => discard(name), { symbol: "delete" }),
        exportButton(`“${name}”`, { list: name }),
      ],
    ),
    h("nav", { class: "chips", "aria-label": "Lists" }, Object.entries(sizes).map(chip)),
  ];
}

function create() {
  const input = nameInput();
  ask(
    { title: "New list", verb: "Create", act: ({ name }) => go(listAddress(name.trim())) },
    field("Name", input),
  );
}

function discard(name) {
  ask(
    {
      title: `Delete “${name}”?`,
      verb: "Delete",
      act: () => remove("list", { name }),
      done: refresh,
    },
    h("p", {}, "The list is deleted. Its items stay in the library."),
  );
}
