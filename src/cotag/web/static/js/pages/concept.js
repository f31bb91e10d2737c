// One concept: its yeses and noes, to check or take back, and if it was taught, its name and fate.

import { address, go } from "../core/address.js";
import { get, patch, post, remove } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { button, conceptInput, field, h, heading, icon, nameInput, put } from "../core/dom.js";
import { hear } from "../core/events.js";
import { count } from "../core/format.js";
import { toast } from "../core/toast.js";
import { keepForUndo, undo } from "../parts/corrections.js";
import { PAGE, grid } from "../parts/grid.js";
import { lexicon } from "../parts/lexicon.js";
import { notice } from "../parts/notice.js";

const ANSWERS = { yes: "Yes", no: "No" };

export const conceptAddress = (name, answer) => address("/concept", { name, answer });

export async function conceptPage(params, signal) {
  const name = params.get("name");
  const summary = async () =>
    (await lexicon({ fresh: true })).find((concept) => concept.name === name);
  const concept = await summary();
  if (!concept) {
    const all = h("a", { class: "button", href: "/concepts" }, "Browse the concepts");
    return notice("tag", `There is no concept “${name}”`, all);
  }
  const answer = params.get("answer") ?? (concept.no && !concept.yes ? "no" : "yes");
  const load = (offset, top) =>
    get("labels", { concept: name, value: String(answer === "yes"), offset, top });
  const hits = await load(0, PAGE);
  const tabs = h("nav", { class: "chips", "aria-label": "Labels" });
  const tab =
    (counts) =>
    ([key, title]) =>
      h(
        "a",
        {
          class: "chip",
          href: conceptAddress(name, key),
          "aria-current": key === answer && "true",
        },
        title,
        h("small", {}, counts?.[key] ?? 0),
      );
  const showTabs = (counts) => put(tabs, Object.entries(ANSWERS).map(tab(counts)));
  showTabs(concept);
  hear("labelled", async () => showTabs(await summary()), signal);
  const link = (label, symbol, href) => h("a", { class: "button", href }, icon(symbol), label);
  const facts = [
    concept.taught ? "Taught by you" : concept.category,
    `${count(concept.tagged, "item")} tagged`,
  ];
  return h(
    "div",
    {},
    heading(
      name,
      [...facts, "give a hit the same answer again to take it back"].filter(Boolean).join(" · "),
      link("Search", "search", address("/", { q: name })),
      link("Graph", "graph", address("/graph", { concept: name })),
      link("Review", "yes", address("/review", { concept: name })),
      concept.taught && [
        button("Rename", () => rename(name), { symbol: "edit" }),
        button("Merge", () => merge(name), { symbol: "similar" }),
        button("Delete", () => discard(name), { symbol: "delete" }),
      ],
    ),
    tabs,
    hits.length
      ? await grid(hits, { load, concept: name, signal })
      : notice(answer, `You have not said ${answer} to any item`),
  );
}

/** Once a change is made, go to where its concept now is, and offer to undo it. */
function thenShow(name, deed) {
  return async (report) => {
    const other = report.concepts.find((concept) => concept !== name);
    keepForUndo(report, name);
    await go(other ? conceptAddress(other) : "/concepts");
    toast(`${deed} “${name}”`, { undo });
  };
}

function rename(name) {
  const act = (values) => patch("concepts", { name, new: values.name });
  ask(
    { title: `Rename “${name}”`, verb: "Rename", act, done: thenShow(name, "Renamed") },
    field("Name", nameInput({ value: name })),
  );
}

function merge(name) {
  const act = ({ concept }) => post("concepts/merge", { name, new: concept });
  ask(
    { title: `Merge “${name}”`, verb: "Merge", act, done: thenShow(name, "Merged") },
    h("p", {}, "Its yeses and noes go to the other concept, and it is deleted."),
    field("Into", conceptInput()),
  );
}

function discard(name) {
  const act = () => remove("concepts", { name });
  ask(
    { title: `Delete “${name}”?`, verb: "Delete", act, done: thenShow(name, "Deleted") },
    h("p", {}, "The concept is deleted, with its tags and its labels."),
  );
}
