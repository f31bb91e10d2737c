// Why an item has its score for a concept: where in the picture, in a sentence, and in numbers.

import { address } from "../core/address.js";
import { thumbnail } from "../core/api.js";
import { h, icon, svg } from "../core/dom.js";
import { percent } from "../core/format.js";

// In log-odds: anything less would be shown as zero.
const NEGLIGIBLE = 0.005;

/** The outline of a grid's true cells, which lies over a picture of this size as that is fitted. */
export function outline(region, width, height) {
  const [across, down] = [width / region[0].length, height / region.length];
  const edges = region.flatMap((cells, y) =>
    cells.flatMap((inside, x) => {
      const edge = (outside, left, top, way) =>
        inside && !outside ? `M${(x + left) * across} ${(y + top) * down}${way}` : "";
      return [
        edge(region[y - 1]?.[x], 0, 0, `h${across}`),
        edge(region[y + 1]?.[x], 0, 1, `h${across}`),
        edge(cells[x - 1], 0, 0, `v${down}`),
        edge(cells[x + 1], 1, 0, `v${down}`),
      ];
    }),
  );
  const frame = { class: "region", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" };
  return svg("svg", frame, svg("path", { d: edges.join("") }));
}

function graphLink(concept) {
  const label = `The graph around “${concept}”`;
  const href = address("/graph", { concept });
  return h("a", { class: "to-graph", href, title: label, "aria-label": label }, icon("graph"));
}

function searchLink(concept) {
  return h("a", { href: address("/", { q: concept }), title: "Search for it" }, concept);
}

/** The keyframe with the region, for a video, whose player shows other frames. */
function keyframe(id, region) {
  const picture = h("img", { src: thumbnail(id), alt: "The keyframe" });
  picture.addEventListener("load", () =>
    picture.after(outline(region, picture.naturalWidth, picture.naturalHeight)),
  );
  return h("figure", { class: "keyframe" }, picture);
}

export function explanation(why, { id, file }) {
  const { concept, raw, score, label, region, sentence } = why;
  const figure = (value, caption) => h("div", {}, h("strong", {}, value), h("small", {}, caption));
  return [
    h(
      "h3",
      { class: "linked" },
      h("span", {}, "Why “", searchLink(concept), "”?"),
      graphLink(concept),
    ),
    h("p", {}, sentence),
    region && file.kind === "video" && keyframe(id, region),
    h(
      "div",
      { class: "figures" },
      figure(percent(raw), "detector alone"),
      figure(percent(score), label === null ? "in context" : `you said ${label ? "yes" : "no"}`),
    ),
    label === null && influences(why),
  ];
}

/** The rows add up to the step between the two figures. */
function influences({ picture, influences, others, learned }) {
  const rows = [
    [h("em", {}, "a closer look"), picture],
    ...influences.map(([name, weight]) => [
      h("span", { class: "linked" }, searchLink(name), graphLink(name)),
      weight,
    ]),
    [h("em", {}, "other concepts"), others],
    [h("em", {}, "your other labels"), learned],
  ].filter(([, weight]) => Math.abs(weight) >= NEGLIGIBLE);
  const largest = Math.max(...rows.map(([, weight]) => Math.abs(weight)));
  const row = ([name, weight]) =>
    h(
      "li",
      { class: weight > 0 ? "raises" : "lowers" },
      name,
      h(
        "span",
        { class: "axis" },
        h("span", { style: { width: `${(50 * Math.abs(weight)) / largest}%` } }),
      ),
      h(
        "span",
        { title: "Change in log-odds" },
        `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(2)}`,
      ),
    );
  return (
    rows.length > 0 && [
      h("ul", { class: "influences" }, rows.map(row)),
      h("small", {}, "In log-odds: +0.7 doubles the odds, and −0.7 halves them."),
    ]
  );
}
