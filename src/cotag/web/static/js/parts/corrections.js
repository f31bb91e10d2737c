// Labels and new concepts, each of which can be undone, the latest first.

import { address, go, refresh } from "../core/address.js";
import { get, post, remove } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { field, h, nameInput } from "../core/dom.js";
import { announce } from "../core/events.js";
import { count } from "../core/format.js";
import { toast } from "../core/toast.js";
import { turns } from "../core/turns.js";

const VERDICTS = { true: "Marked as", false: "Marked as not", null: "Withdrew the label for" };
const done = [];
// Quick key presses must reach the library in the order they were made.
const inTurn = turns();

/** Label an item yes or no. Giving the answer it already has withdraws the label. */
export function judge(hit, concept, answer) {
  // Read in turn, since the answer before this one may have changed it.
  return inTurn(() => label([hit], concept, answer === hit.label ? null : answer));
}

/** Label several hits alike, in one step of undo. */
export function judgeAll(hits, concept, value) {
  return inTurn(() => label(hits, concept, value));
}

async function label(hits, asked, value) {
  const before = new Map(hits.map(({ id, label = null }) => [id, label]));
  // An answer is also for the near copies that a hit stands for, or the next would take its place.
  const ranges = hits.flatMap(({ id, start, end, duplicates = [] }) => [
    { id, start, end },
    ...duplicates.map((id) => ({ id })),
  ]);
  const report = await post("labels/many", { hits: ranges, concept: asked, value });
  const about = { concept: report.concepts[0] ?? asked, asked };
  done.push({ batch: report.batch, ...about, values: before });
  announce("labelled", { ...about, values: new Map(hits.map(({ id }) => [id, value])) });
  const several = ranges.length > 1 ? `: ${count(ranges.length, "item")}` : "";
  toast(`${VERDICTS[value]} “${about.concept}”${several}`, { undo });
}

/** Note a change to a concept itself. */
export function keepForUndo({ batch }, concept) {
  const change = { concept, values: new Map() };
  done.push({ batch, ...change });
  announce("labelled", change);
}

export function undo() {
  return inTurn(async () => {
    while (done.length) {
      const { batch, ...before } = done.at(-1);
      const undone = await remove(`labels/${batch}`).then(() => true, alreadyUndone);
      done.pop();
      announce("labelled", before);
      // The page may be about the concept that is now gone.
      if (!before.values.size) await refresh();
      if (undone) return toast(`Undid the last change to “${before.concept}”`);
    }
    toast("Nothing to undo");
  });
}

/** As on the command line, or in another tab. */
function alreadyUndone(error) {
  if (error.status !== 404) throw error;
}

/** Ask for a new concept's name, teach it with the examples' ids, and search for it. */
export function teach(suggestion = "", examples = []) {
  const act = async ({ name }) => {
    const report = await post("concepts", { name, examples });
    const concept =
      report.new_concepts[0] ??
      report.concepts[0] ??
      (await get("search", { q: name, top: 1 })).concept;
    keepForUndo(report, concept);
    return { ...report, concept };
  };
  const show = async ({ concept, new_concepts: made }) => {
    await go(address("/", { q: concept, all: true }));
    const added = examples.length ? `It has ${count(examples.length, "more example")}.` : "";
    const known = `“${concept}” is a concept already. ${added}`;
    toast(made.length ? `Learned “${concept}”. Mark a few hits to sharpen it.` : known, { undo });
  };
  const source = `its name${examples.length ? ` and ${count(examples.length, "example")}` : ""}`;
  ask(
    { title: "Teach a new concept", verb: "Teach", act, done: show },
    h("p", {}, `cotag learns it from ${source}, and then from every hit you mark yes or no.`),
    field("Name", nameInput({ value: suggestion })),
  );
}
