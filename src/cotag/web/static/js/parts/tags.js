// An item's tags, each with yes and no, and the reasons for the one that is chosen.

import { get } from "../core/api.js";
import { button, conceptInput, form, h, meter, put } from "../core/dom.js";
import { hear } from "../core/events.js";
import { count, percent } from "../core/format.js";
import { turns } from "../core/turns.js";
import { judge } from "./corrections.js";
import { explanation } from "./explanation.js";

/**
 * The concept `searched` is explained first, and a search that is `unscored` never.
 * `showRegion` is given the chosen concept's region, or nothing.
 */
export function tagPanel(id, { searched, unscored, showRegion, signal }) {
  const list = h("ul", { class: "tags" });
  const title = h("h3", {}, "Tags");
  const reasons = h("section", { "aria-label": "Explanation" });
  const inTurn = turns();
  // A tag that was judged no stays in sight, so that the answer can be changed.
  const tags = new Map();
  let chosen = searched;

  function row(tag, index) {
    const { concept } = tag;
    const answer = (label, value, symbol) =>
      button(`${label}: ${concept}`, () => judge({ id, label: tag.label }, concept, value), {
        id: `tag-${symbol}-${index}`,
        symbol,
        look: `quiet ${symbol}`,
        bare: true,
        "aria-pressed": String(tag.label === value),
      });
    const explain = () => {
      chosen = concept;
      return inTurn(load);
    };
    return h(
      "li",
      { "aria-current": concept === chosen && "true" },
      h(
        "button",
        { id: `tag-${index}`, class: "why", title: "Show why", onclick: explain },
        h("span", { class: "name" }, concept),
        meter(tag.score),
        h("span", { class: "score" }, percent(tag.score)),
      ),
      answer("Yes", true, "yes"),
      answer("No", false, "no"),
    );
  }

  async function load() {
    const item = await get("item", { id });
    chosen ||= item.tags[0]?.concept;
    const why = chosen && (await get("explanation", { id, concept: chosen }));
    // What was searched for comes first, where it is in sight.
    if (why) tags.set(why.concept, why);
    for (const tag of item.tags) tags.set(tag.concept, tag);
    title.textContent = count(item.tags.length, "tag");
    const focused = list.contains(document.activeElement) && document.activeElement.id;
    put(
      list,
      tags.size ? [...tags.values()].map(row) : h("li", { class: "muted" }, "No tags yet."),
    );
    put(reasons, why && explanation(why, item));
    showRegion?.(why?.region);
    if (focused) document.getElementById(focused)?.focus();
  }

  hear(
    "labelled",
    ({ concept, asked, values }) => {
      if (!values.has(id) || asked === unscored) return;
      const withdrawn = values.get(id) === null;
      // An undone label may have taken its new concept with it.
      if (withdrawn) tags.delete(concept);
      chosen = !withdrawn || concept === searched ? concept : null;
      inTurn(load);
    },
    signal,
  );
  inTurn(load);

  const input = conceptInput({ placeholder: "Add a tag", required: true });
  const add = async ({ concept }) => {
    await judge({ id }, concept.trim(), true);
    input.value = "";
  };
  return [h("section", {}, title, list, form({}, add, input)), reasons];
}
