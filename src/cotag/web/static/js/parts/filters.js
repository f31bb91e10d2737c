// The search's filters, which live in the address under the API's own names.

import { amended, go } from "../core/address.js";
import { get } from "../core/api.js";
import { button, field, form, h, put } from "../core/dom.js";
import { count } from "../core/format.js";

const SECONDS = { type: "number", min: 0, step: "any" };
const DATE = {
  list: "offered-years",
  pattern: "\\d{4}(-\\d\\d?){0,2}",
  placeholder: "Year or date",
  title: "A year, a month or a day, as in 2016, 2016-07 or 2016-07-14",
};
const ROOMY = "(min-width: 761px) and (min-height: 501px)";
const CHOICES = {
  kind: ["Kind", { "": "Everything", video: "Videos", photo: "Photos", sound: "Sound" }],
  min_rating: ["Rating", { "": "Any", 1: "★ or more", 2: "★★", 3: "★★★", 4: "★★★★", 5: "★★★★★" }],
};
const INPUTS = {
  folder: ["Folder", { list: "offered-folders", placeholder: "Any" }],
  place: ["Place", { list: "offered-places", placeholder: "Any" }],
  camera: ["Camera", { list: "offered-cameras", placeholder: "Any" }],
  since: ["Recorded from", DATE],
  until: ["Recorded until", DATE],
  min_duration: ["Shortest, in seconds", SECONDS],
  max_duration: ["Longest, in seconds", SECONDS],
  per_file: ["Most hits per file", { type: "number", min: 1 }],
};
export const FILTERS = Object.keys({ ...CHOICES, ...INPUTS });

/** The filters to carry into a new search: those in the address, less any that was refused. */
export function presentFilters() {
  const params = new URLSearchParams(location.pathname === "/" ? location.search : "");
  params.delete(document.querySelector(".filters .field:has(.problem) [name]")?.name);
  return Object.fromEntries(FILTERS.map((name) => [name, params.get(name)]));
}

export function withoutFilters() {
  return amended(Object.fromEntries(FILTERS.map((name) => [name, null])));
}

/** The library's own values, for the fields to offer. */
async function offers() {
  const option = ([value, files]) => h("option", { value }, files && count(files, "file"));
  const { folders, places, cameras, years } = await get("facets");
  const named = {
    folders,
    places,
    cameras,
    years: Object.fromEntries(years.map((y) => [y, null])),
  };
  return Object.entries(named).map(([name, values]) =>
    h("datalist", { id: `offered-${name}` }, Object.entries(values).map(option)),
  );
}

/**
 * The panel, and the button that shows and hides it. It starts open if a filter is set.
 * A `refusal` that begins with a filter's name is shown at that filter, which is then `blamed`.
 */
export function filters(params, refusal = "") {
  const active = FILTERS.filter((name) => params.get(name)).length;
  const blamed = FILTERS.find((name) => refusal.startsWith(`${name}: `));
  const control = (name, label, tag, attributes, options) =>
    field(
      label,
      h(tag, { id: `filter-${name}`, name, autocomplete: "off", ...attributes }, options),
      name === blamed && refusal.slice(name.length + 2),
    );
  const select = ([name, [label, choices]]) => {
    const option = ([value, text]) =>
      h("option", { value, selected: value === (params.get(name) ?? "") }, text);
    const options = Object.entries(choices).toSorted(([a], [b]) => Boolean(a) - Boolean(b));
    return control(name, label, "select", {}, options.map(option));
  };
  const input = ([name, [label, attributes]]) =>
    control(name, label, "input", { value: params.get(name), ...attributes });
  const offered = h("div", { hidden: true });
  const panel = form(
    { class: "panel filters", "aria-label": "Filters", hidden: true },
    (values) => go(amended(values)),
    Object.entries(INPUTS).map(input),
    Object.entries(CHOICES).map(select),
    offered,
    h(
      "div",
      { class: "tools" },
      h("button", { id: "filter-apply", class: "button primary" }, "Apply"),
      active > 0 && h("a", { class: "button", href: withoutFilters() }, "Clear"),
    ),
  );
  const flip = async () => {
    panel.hidden = !panel.hidden;
    opener.ariaExpanded = !panel.hidden;
    if (!offered.children.length) put(offered, await offers());
  };
  const opener = button(active ? `Filters (${active})` : "Filters", flip, {
    symbol: "filter",
    "aria-expanded": "false",
  });
  // On a phone the panel would hide the hits.
  if (blamed || (active && matchMedia(ROOMY).matches)) flip();
  return { panel, opener, active, blamed };
}
