// Choosing many hits of a grid, to collect, label or teach with them at once.

import { ask } from "../core/dialog.js";
import { button, conceptInput, field, h, put } from "../core/dom.js";
import { collect } from "./collecting.js";
import { judgeAll, teach } from "./corrections.js";

/** `cards` is the grid's own array. Each has a checkbox, `box`, which is all the state there is. */
export function selection(cards, concept) {
  const total = h("strong");
  const chosen = () => cards.filter(({ box }) => box.checked).map(({ hit }) => hit);
  const pictured = () => chosen().filter(({ file }) => file.kind !== "sound");
  let anchor;

  function update() {
    bar.hidden = !chosen().length;
    total.textContent = `${chosen().length} selected`;
  }

  function setAll(checked) {
    for (const { box } of cards) box.checked = checked;
    update();
  }

  /** With `extend`, the cards since the one that was chosen last follow this one. */
  function follow(card, extend) {
    const ends = [cards.indexOf(anchor), cards.indexOf(card)];
    if (extend && ends[0] >= 0) {
      for (const { box } of cards.slice(Math.min(...ends), Math.max(...ends) + 1)) {
        box.checked = card.box.checked;
      }
    }
    anchor = card;
    update();
  }

  const clear = () => setAll(false);
  const answer = (value) => () => judgeAll(pictured(), concept, value).then(clear);
  const keys = { c: () => collect(chosen()).then(clear) };
  if (concept) Object.assign(keys, { y: answer(true), n: answer(false) });
  const tag = () =>
    ask(
      {
        title: "Tag the selected items",
        verb: "Tag",
        act: (values) => judgeAll(pictured(), values.concept.trim(), true),
        done: clear,
      },
      field("Concept", conceptInput()),
    );
  const bar = h("div", { class: "selection", role: "toolbar", "aria-label": "Selection" });
  put(
    bar,
    total,
    concept && [
      button("Yes", keys.y, { symbol: "yes", key: "Y" }),
      button("No", keys.n, { symbol: "no", key: "N" }),
    ],
    button("Collect", keys.c, { symbol: "collect", key: "C" }),
    button("Tag", tag, { symbol: "add" }),
    button("Teach", () => teach("", [...new Set(pictured().map(({ id }) => id))]), {
      symbol: "tag",
    }),
    button("All", () => setAll(true), { look: "quiet", key: "A" }),
    button("None", clear, { look: "quiet", key: "Esc" }),
  );
  update();

  /** A grid's keys, with those that act on the selection instead while there is one. */
  function withKeys(own) {
    const either = ([key, act]) => [key, () => (bar.hidden ? own[key]() : act())];
    const shared = Object.fromEntries(Object.entries(keys).map(either));
    return { ...own, ...shared, a: () => setAll(true), Escape: clear };
  }

  return { bar, follow, withKeys };
}
