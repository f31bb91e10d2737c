// The search's filters, which live in the address under the API's own names.

import { amended, go } from "../core/address.js";
import { button, field, form, h } from "../core/dom.js";

const SECONDS = { type: "number", min: 0, step: "any" };
const DATE = { type: "date", max: "9999-12-31" };
const INPUTS = [
  ["folder", "Folder", { placeholder: "Its full path" }],
  ["since", "Recorded from", DATE],
  ["until", "Recorded until", DATE],
  ["min_duration", "Shortest, in seconds", SECONDS],
  ["max_duration", "Longest, in seconds", SECONDS],
  ["per_file", "Most hits per file", { type: "number", min: 1 }],
];
const KINDS = [
  ["", "Everything"],
  ["video", "Videos"],
  ["photo", "Photos"],
];
export const FILTERS = ["kind", ...INPUTS.map(([name]) => name)];

/** The filters to carry into a new search: those in the address, less any that was refused. */
export function presentFilters() {
  const params = new URLSearchParams(location.pathname === "/" ? location.search : "");
  params.delete(document.querySelector(".filters .field:has(.problem) [name]")?.name);
  return Object.fromEntries(FILTERS.map((name) => [name, params.get(name)]));
}

export function withoutFilters() {
  return amended(Object.fromEntries(FILTERS.map((name) => [name, null])));
}

/** The panel, and the button that shows and hides it. It starts open if a filter is set. */
export function filters(params, refusal) {
  const active = FILTERS.filter((name) => params.get(name)).length;
  const kinds = KINDS.map(([value, name]) =>
    h("option", { value, selected: value === params.get("kind") }, name),
  );
  const input = ([name, label, attributes]) =>
    field(
      label,
      h("input", { id: `filter-${name}`, name, value: params.get(name), ...attributes }),
      refusal?.startsWith(`${name}: `) && `“${params.get(name)}” is not valid here.`,
    );
  const panel = form(
    { class: "panel filters", "aria-label": "Filters", hidden: !active },
    (values) => go(amended(values)),
    field("Kind", h("select", { id: "filter-kind", name: "kind" }, kinds)),
    INPUTS.map(input),
    h(
      "div",
      { class: "tools" },
      h("button", { id: "filter-apply", class: "button primary" }, "Apply"),
      active > 0 && h("a", { class: "button", href: withoutFilters() }, "Clear"),
    ),
  );
  const flip = () => {
    panel.hidden = !panel.hidden;
    opener.ariaExpanded = !panel.hidden;
  };
  const opener = button(active ? `Filters (${active})` : "Filters", flip, {
    symbol: "filter",
    "aria-expanded": String(active > 0),
  });
  return { panel, opener, active };
}
