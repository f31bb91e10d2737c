// One hit in a grid.

import { amended, itemParams } from "../core/address.js";
import { thumbnail } from "../core/api.js";
import { h, icon } from "../core/dom.js";
import { clock, count, fileName, length, percent } from "../core/format.js";
import { actionButtons } from "./actions.js";
import { snippets } from "./snippets.js";

export function offlineBadge() {
  return h("span", { class: "badge offline" }, icon("warning"), "Offline");
}

function stackBadge({ duplicates = [] }) {
  const title = `It stands for ${count(duplicates.length, "more item")} much like it`;
  const badge = h(
    "span",
    { class: "badge stacked", title },
    icon("similar"),
    `+${duplicates.length}`,
  );
  return duplicates.length > 0 && badge;
}

/** `update` shows changes made to the hit's score and label. */
export function card(hit, { concept, scored, onSelect }) {
  const { file } = hit;
  const plays = file.kind !== "photo";
  const score = h("span", { class: "score" });
  const actions = actionButtons(hit, concept, { bare: true, tabindex: -1 });
  const name = h("span", { class: "name" });
  const link = h(
    "a",
    { href: amended(itemParams(hit)), tabindex: -1, title: file.id },
    h(
      "span",
      { class: "picture" },
      h("img", { src: thumbnail(hit.id), alt: "", loading: "lazy" }),
      plays &&
        h(
          "span",
          { class: "badge" },
          icon(file.kind === "sound" ? "sound" : "play"),
          length(hit.end - hit.start),
        ),
      !file.online && offlineBadge(),
      file.online && stackBadge(hit),
    ),
    h(
      "span",
      { class: "caption" },
      name,
      plays && h("span", { class: "time" }, clock(hit.start)),
      score,
    ),
    snippets(hit),
  );
  const tools = h("div", { class: "actions" }, actions.buttons);
  const onclick = (event) => onSelect(made, event.shiftKey);
  const box = h("input", {
    type: "checkbox",
    "aria-label": "Select",
    title: "Select (X)",
    tabindex: -1,
    onclick,
  });
  const element = h("li", { class: "card", "data-id": hit.id }, link, box, tools);

  function update() {
    name.textContent = hit.caption ?? fileName(file);
    score.textContent =
      { true: "Yes", false: "No" }[hit.label] ?? (scored ? percent(hit.score) : "");
    element.dataset.label = hit.label ?? "";
    actions.update();
  }
  update();
  const made = { hit, element, link, box, update };
  return made;
}
