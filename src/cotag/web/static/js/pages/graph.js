// The concept graph, seen from one concept: its neighbours in a ring, and theirs in an outer one.

import { address, go } from "../core/address.js";
import { get } from "../core/api.js";
import { conceptInput, form, h, heading, meter, svg } from "../core/dom.js";
import { count } from "../core/format.js";
import { grid } from "../parts/grid.js";
import { lexicon } from "../parts/lexicon.js";
import { emptyLibrary, notice } from "../parts/notice.js";

const INNER = { count: 8, radius: 24 };
const OUTER = { each: 2, radius: 43 };
const EXAMPLES = 10;
const UNIT =
  "Each figure is the correlation of two concepts' scores in this library: " +
  "1 if they always occur together, 0 if one says nothing of the other.";

const centredOn = (concept) => address("/graph", { concept });

export async function graphPage(params, signal) {
  const [edges, concepts] = await Promise.all([get("graph"), lexicon()]);
  if (!edges.length) {
    const advice = h(
      "p",
      {},
      "Index more files, and the concepts that occur together will be linked here.",
    );
    return (await emptyLibrary(signal)) ?? notice("graph", "No concepts are linked yet", advice);
  }
  const links = neighbours(edges);
  const asked =
    params.get("concept") ?? concepts.find(({ name }) => links.has(name))?.name ?? edges[0][0];
  const { concept, hits } = await get("search", { q: asked, top: EXAMPLES });
  const centre = concept ?? asked;
  const near = links.get(centre) ?? [];
  const tagged = concepts.find(({ name }) => name === centre)?.tagged ?? 0;
  const input = conceptInput({ id: "centre", placeholder: "Go to a concept", required: true });
  return h(
    "div",
    {},
    heading(
      "Concept graph",
      "Concepts that occur together. Choose one to move there.",
      form({}, (values) => go(centredOn(values.concept)), input),
    ),
    h(
      "div",
      { class: "graph panel" },
      drawing(layOut(centre, links), edges),
      h(
        "aside",
        {},
        h("h2", {}, centre),
        h(
          "p",
          { class: "muted" },
          concept ? `${count(tagged, "item")} tagged` : "Not in the lexicon",
        ),
        h("h3", {}, near.length ? "Strongest links" : "No links"),
        h(
          "ul",
          { class: "counts" },
          near.slice(0, INNER.count).map((link) => row(link, near[0].weight)),
        ),
        h("small", {}, UNIT),
        h(
          "div",
          { class: "tools" },
          h("a", { class: "button primary", href: address("/", { q: centre }) }, "Search"),
          concept && h("a", { class: "button", href: address("/review", { concept }) }, "Review"),
        ),
      ),
    ),
    hits.length > 0 && (await grid(hits, { scored: true, signal })),
  );
}

/** Each concept's links, the strongest first. */
function neighbours(edges) {
  const both = edges
    .flatMap(([a, b, weight]) => [
      { from: a, name: b, weight },
      { from: b, name: a, weight },
    ])
    .toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  return Map.groupBy(both, ({ from }) => from);
}

/** Positions in percent of the drawing, by name. */
function layOut(centre, links) {
  const places = new Map([[centre, { x: 50, y: 50, ring: "centre" }]]);
  const place = (name, turn, radius, ring, parent) => {
    const angle = 2 * Math.PI * turn;
    places.set(name, {
      x: 50 + radius * Math.sin(angle),
      y: 50 - radius * Math.cos(angle),
      ring,
      parent,
    });
  };
  const inner = (links.get(centre) ?? []).slice(0, INNER.count);
  inner.forEach(({ name }, index) =>
    place(name, index / inner.length, INNER.radius, "inner", centre),
  );
  inner.forEach(({ name }, index) => {
    const outer = links
      .get(name)
      .filter((link) => !places.has(link.name))
      .slice(0, OUTER.each);
    outer.forEach((link, rank) => {
      const turn = (index + (rank + 0.5) / OUTER.each - 0.5) / inner.length;
      place(link.name, turn, OUTER.radius, "outer", name);
    });
  });
  return places;
}

function drawing(places, edges) {
  // An outer concept's further links would cross the whole drawing.
  const leads = (a, b) => places.get(b)?.parent === a;
  const isInner = (name) => places.get(name)?.ring === "inner";
  const visible = edges.filter(
    ([a, b]) => leads(a, b) || leads(b, a) || (isInner(a) && isInner(b)),
  );
  const strongest = Math.max(...visible.map(([, , weight]) => Math.abs(weight)));
  const line = ([a, b, weight]) => {
    const [from, to] = [places.get(a), places.get(b)];
    return svg("line", {
      class: `${from.ring} ${to.ring} ${weight < 0 ? "negative" : ""}`,
      x1: `${from.x}%`,
      y1: `${from.y}%`,
      x2: `${to.x}%`,
      y2: `${to.y}%`,
      "stroke-width": 0.5 + (3 * Math.abs(weight)) / strongest,
    });
  };
  const node = ([name, { x, y, ring }]) =>
    h(
      "a",
      { class: `chip ${ring}`, href: centredOn(name), style: { left: `${x}%`, top: `${y}%` } },
      name,
    );
  const lines = svg("svg", { "aria-hidden": "true" }, visible.map(line));
  return h("div", { class: "drawing" }, h("div", {}, lines, [...places].map(node)));
}

function row({ name, weight }, strongest) {
  const figure = h("span", { class: "score" }, weight.toFixed(2));
  const link = [h("span", { class: "name" }, name), meter(Math.abs(weight / strongest)), figure];
  return h("li", {}, h("a", { href: centredOn(name) }, link));
}
