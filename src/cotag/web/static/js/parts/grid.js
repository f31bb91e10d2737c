// A grid of hits that loads as it is scrolled, follows corrections, and is one stop for Tab.

import { keyOf, openKey } from "../core/address.js";
import { h, put } from "../core/dom.js";
import { hear } from "../core/events.js";
import { bindKeys } from "../core/keys.js";
import { place } from "../core/place.js";
import { turns } from "../core/turns.js";
import { actionKeys } from "./actions.js";
import { card } from "./card.js";
import { selection } from "./selection.js";
import { browse } from "./viewer.js";

export const PAGE = 60;
const MAX_RERANKED = 1000;

/**
 * `load(offset, top)` gives further hits, and `afterLast` is shown once there are no more.
 * `concept` is what yes and no are about; if it is `combined`, it has no score to explain.
 * `onLabel` may change the hits after a label.
 */
export async function grid(first, { load, concept, combined, scored, afterLast, onLabel, signal }) {
  const list = h("ul", { class: "grid", "aria-label": "Items" });
  const foot = h("div", { class: "grid-foot" });
  const cards = [];
  const selected = selection(cards, concept);
  const notes = place();
  const { length: lengthLeft = 0, index: indexLeft = 0 } = notes;
  let current = 0;
  let offset = first.length;
  let ended = !load || first.length < PAGE;
  // Each load continues where the one before ended.
  const inTurn = turns();

  const indexOf = (key) => cards.findIndex(({ hit }) => keyOf(hit) === key);
  const columns = () => getComputedStyle(list).gridTemplateColumns.split(" ").length;

  function onSelect(card, extend) {
    selected.follow(card, extend);
    card.link.focus({ preventScroll: true });
  }

  function append(hits) {
    const shown = new Set(cards.map(({ hit }) => keyOf(hit)));
    const added = hits
      .filter((hit) => !shown.has(keyOf(hit)))
      .map((hit) => card(hit, { concept, scored, onSelect }));
    list.append(...added.map(({ element }) => element));
    cards.push(...added);
    notes.length = cards.length;
    // Observing again reports at once if the foot is still in sight.
    nearFoot.disconnect();
    if (!ended) nearFoot.observe(foot);
    put(foot, ended && afterLast);
  }

  async function more(top = PAGE) {
    if (ended) return;
    const hits = await load(offset, top);
    [offset, ended] = [offset + hits.length, hits.length < top];
    append(hits);
  }

  /** The cards up to the one in hand stay, so that nothing moves under the user's fingers. */
  async function rerank(lastKept) {
    const top = Math.min(Math.max(cards.length, PAGE), MAX_RERANKED);
    const hits = await load(0, top);
    [offset, ended] = [hits.length, hits.length < top];
    const lastSelected = cards.findLastIndex(({ box }) => box.checked);
    const kept = Math.max(lastKept(), lastSelected) + 1;
    for (const { element } of cards.splice(kept)) element.remove();
    const scores = new Map(hits.map((hit) => [keyOf(hit), hit.score]));
    for (const { hit, update } of cards) {
      hit.score = scores.get(keyOf(hit)) ?? hit.score;
      update();
    }
    append(hits);
    select(Math.min(current, cards.length - 1));
  }

  /** The last card that the user may have seen, or -1 while they have not begun. */
  function lastSeen() {
    const begun = scrollY || current || list.matches(":hover") || document.querySelector("dialog");
    if (!begun) return -1;
    const above = ({ element }) => element.getBoundingClientRect().top < innerHeight;
    return Math.max(cards.findLastIndex(above), current);
  }

  async function grow() {
    const focused = list.contains(document.activeElement);
    await rerank(lastSeen);
    if (focused && document.activeElement === document.body) focus(current);
  }

  function select(index) {
    if (!cards[index]) return;
    cards[current]?.link.setAttribute("tabindex", -1);
    current = notes.index = index;
    cards[current].link.tabIndex = 0;
    inTurn(() => current > cards.length - PAGE / 4 && more());
  }

  function focus(index) {
    cards[Math.max(0, Math.min(index, cards.length - 1))]?.link.focus();
  }

  /** Load as far as the page was left, and as far as the item that the address opens. */
  async function resume() {
    while (cards.length < lengthLeft && !ended && !signal.aborted) {
      await more(Math.min(lengthLeft - cards.length + PAGE, MAX_RERANKED));
    }
    const open = openKey();
    while (open && indexOf(open) < 0 && cards.length < MAX_RERANKED && !ended) await more(4 * PAGE);
    select(Math.min(indexLeft, cards.length - 1));
  }

  const nearFoot = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && inTurn(more), {
    rootMargin: "800px",
  });
  append(first);
  await resume();

  list.addEventListener("focusin", (event) =>
    select(cards.findIndex(({ element }) => element.contains(event.target))),
  );
  bindKeys(
    list,
    selected.withKeys({
      ArrowLeft: () => focus(current - 1),
      ArrowRight: () => focus(current + 1),
      ArrowUp: () => focus(current - columns()),
      ArrowDown: () => focus(current + columns()),
      Home: () => focus(0),
      End: () => focus(cards.length),
      x: () => cards[current].box.click(),
      ...actionKeys(() => cards[current].hit, concept),
    }),
  );
  hear("viewing", (key) => select(indexOf(key)), signal);
  if (load) hear("grown", () => inTurn(grow), signal);
  hear("collected", () => cards.forEach(({ update }) => update()), signal);
  hear(
    "labelled",
    async (change) => {
      await onLabel?.().then(() => cards.forEach(({ update }) => update()));
      if (!concept || ![change.concept, change.asked].includes(concept)) return;
      const judged = cards.filter(({ hit }) => change.values.has(hit.id));
      for (const { hit, update } of judged) {
        hit.label = change.values.get(hit.id);
        update();
      }
      inTurn(() => rerank(() => Math.max(cards.indexOf(judged.at(-1)), current)));
    },
    signal,
  );
  signal.addEventListener("abort", () => nearFoot.disconnect());
  const hits = () => cards.map(({ hit }) => hit);
  browse({ concept, combined, hits, leave: (key) => focus(indexOf(key)) }, signal);
  return h("div", {}, list, foot, selected.bar);
}
