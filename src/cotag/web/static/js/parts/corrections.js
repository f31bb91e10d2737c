// Labels and new concepts, each of which can be undone, the latest first.

import { address, go, refresh } from "../core/address.js";
import { post, remove } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { field, h, nameInput } from "../core/dom.js";
import { announce } from "../core/events.js";
import { toast } from "../core/toast.js";
import { turns } from "../core/turns.js";

const done = [];
// Quick key presses must reach the library in the order they were made.
const inTurn = turns();

/** Label an item yes or no. Giving the answer it already has withdraws the label. */
export function judge(hit, name, answer) {
  return inTurn(async () => {
    // Read in turn, since the answer before this one may have changed it.
    const { id, label = null } = hit;
    const value = answer === label ? null : answer;
    const { concept, ...report } = await post("labels", { id, concept: name, value });
    done.push({ batch: report.batch, id, concept, value: label });
    announce("labelled", { id, concept, value });
    const verdict = { true: "Marked as", false: "Marked as not", null: "Withdrew the label for" };
    const news = report.new_concepts.length ? ", a new concept" : "";
    toast(`${verdict[value]} “${concept}”${news}`, { undo });
  });
}

export function undo() {
  return inTurn(async () => {
    while (done.length) {
      const { batch, ...before } = done.at(-1);
      const undone = await remove(`labels/${batch}`).then(() => true, alreadyUndone);
      done.pop();
      announce("labelled", before);
      // The page may be about the concept that is now gone.
      if (!before.id) await refresh();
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
    const { batch } = await post("concepts", { name, examples });
    done.push({ batch, concept: name });
    announce("labelled", { concept: name });
    return name.trim();
  };
  const show = async (name) => {
    await go(address("/", { q: name, all: true }));
    toast(`Learned “${name}”. Mark a few hits to sharpen it.`, { undo });
  };
  const source = examples.length ? "its name and this example" : "its name";
  ask(
    { title: "Teach a new concept", verb: "Teach", act, done: show },
    h("p", {}, `cotag learns it from ${source}, and then from every hit you mark yes or no.`),
    field("Name", nameInput({ value: suggestion })),
  );
}
