// Why an item has its score for a concept.

import { address } from "../core/address.js";
import { h } from "../core/dom.js";
import { percent } from "../core/format.js";

const MAX_INFLUENCES = 6;
// In log-odds: anything less would be shown as zero.
const NEGLIGIBLE = 0.005;

const logOdds = (probability) => Math.log(probability / (1 - probability));

export function explanation({ concept, raw, score, label, influences, learned }) {
  const others = influences.slice(0, MAX_INFLUENCES).map(([name, weight]) => {
    return [h("a", { href: address("/graph", { concept: name }) }, name), weight];
  });
  const named = [...others, [h("em", {}, "your other labels"), learned]];
  // With what no one concept accounts for, the rows add up to the step between the two figures.
  const step = label === null ? logOdds(score) - logOdds(raw) : NaN;
  const rest = named.reduce((left, [, weight]) => left - weight, step);
  const rows = [[h("em", {}, "the whole library"), rest], ...named].filter(
    ([, weight]) => Number.isFinite(weight) && Math.abs(weight) >= NEGLIGIBLE,
  );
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
  const figure = (value, caption) => h("div", {}, h("strong", {}, value), h("small", {}, caption));
  return [
    h("h3", {}, `Why “${concept}”?`),
    h(
      "div",
      { class: "figures" },
      figure(percent(raw), "detector alone"),
      figure(percent(score), label === null ? "in context" : `you said ${label ? "yes" : "no"}`),
    ),
    rows.length
      ? h("ul", { class: "influences" }, rows.map(row))
      : h("p", { class: "muted" }, "No other concept moved this score."),
  ];
}
