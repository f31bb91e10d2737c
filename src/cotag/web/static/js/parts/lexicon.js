// The library's concepts, for completion. They are fetched again when labels may have added one.

import { get } from "../core/api.js";
import { h, put } from "../core/dom.js";
import { hear } from "../core/events.js";

let known;

/** The concepts, the most tagged first. */
export function lexicon({ fresh = false } = {}) {
  if (fresh || !known) {
    known = get("concepts").then((concepts) => {
      const options = concepts.map(({ name }) => h("option", { value: name }));
      put(document.querySelector("#concept-names"), options);
      return concepts.toSorted((a, b) => b.tagged - a.tagged);
    });
    known.catch(() => (known = null));
  }
  return known;
}

hear("labelled", () => (known = null));
hear("grown", () => (known = null));
addEventListener("focusin", (event) => event.target.list && lexicon());
