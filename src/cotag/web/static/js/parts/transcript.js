// What is said in a file. It follows the player; a click jumps to a word or collects a sentence.

import { get } from "../core/api.js";
import { button, h, put } from "../core/dom.js";
import { hear } from "../core/events.js";
import { clock } from "../core/format.js";
import { isCollected, toggleCollected } from "./collecting.js";

/** The section, which stays empty if nothing is said, and `showTime`, which marks a sentence. */
export function transcript(file, seek, signal) {
  const element = h("section", { class: "transcript", "aria-label": "Transcript" });
  const list = h("ul");
  let rows = [];
  let position = 0;
  let marked;

  function row(sentence) {
    const { start, text, language, words } = sentence;
    const clip = { ...sentence, file };
    const jump = (event) => {
      // Selecting words to copy them is no request to play.
      if (getSelection().isCollapsed) seek(Number(event.target.dataset.start ?? start));
    };
    const word = ({ text, start }) => h("span", { "data-start": start }, text);
    const collect = button("Collect this passage", () => toggleCollected(clip), {
      symbol: "collect",
      look: "quiet collect",
      bare: true,
    });
    const item = h(
      "li",
      {},
      button(clock(start), () => seek(start), { look: "quiet time" }),
      h("p", { lang: language, dir: "auto", onclick: jump }, words.length ? words.map(word) : text),
      collect,
    );
    return { start, item, update: () => (collect.ariaPressed = isCollected(clip)) };
  }

  function showTime(time) {
    position = time;
    const item = rows.findLast(({ start }) => start <= time + 0.01)?.item;
    if (item === marked) return;
    if (marked) marked.ariaCurrent = null;
    marked = item;
    if (!item) return;
    item.ariaCurrent = "true";
    // Only the list scrolls, and not while the user is reading in it.
    if (!list.matches(":hover")) list.scrollTop = item.offsetTop - list.clientHeight / 3;
  }

  const update = () => rows.forEach((each) => each.update());
  get(`files/${file.number}/transcript`).then((sentences) => {
    rows = sentences.map(row);
    if (!rows.length) return;
    put(
      element,
      h("h3", {}, "Transcript"),
      put(
        list,
        rows.map(({ item }) => item),
      ),
    );
    update();
    // By the next frame the list is on the page, and can scroll.
    requestAnimationFrame(() => showTime(position));
  });
  hear("collected", update, signal);
  return { element, showTime };
}
