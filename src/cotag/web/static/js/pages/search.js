// Search results, or with no query the whole library.

import { NO_ITEM, address, amended, go, refresh } from "../core/address.js";
import { get, thumbnail, url } from "../core/api.js";
import { button, h, heading, toggle } from "../core/dom.js";
import { hear } from "../core/events.js";
import { count } from "../core/format.js";
import { teach } from "../parts/corrections.js";
import { exportButton } from "../parts/exporter.js";
import { FILTERS, filters, withoutFilters } from "../parts/filters.js";
import { PAGE, grid } from "../parts/grid.js";
import { lexicon } from "../parts/lexicon.js";
import { emptyLibrary, notice } from "../parts/notice.js";

const COMBINED = /\b(AND|OR|NOT)\b|\b(shows|said|text|name|keyword|place):/;
const SYNTAX = {
  "beach AND dog": "both",
  "cat OR dog": "either",
  "beach NOT person": "the first without the second",
  "street without cars": "plain words exclude too",
  "(cat OR dog) AND night": "brackets group",
  'said:"climate change"': "only in speech and subtitles; quotes keep words together",
  "shows:glacier": "only in the picture",
  "text:exit": "only in writing on screen",
  "name:, keyword:, place:": "only in file names, in keywords and captions, or in places",
};
const MAX_NAME_LENGTH = 200;
const COMMON_CONCEPTS = 12;

export async function searchPage(params, signal) {
  const names = ["q", "like", "picture", "all", "raw", ...FILTERS];
  const search = Object.fromEntries(names.map((name) => [name, params.get(name)]));
  const { q, like, picture } = search;
  const { concept, hits, undated, meant, refusal } = await get("search", {
    ...search,
    top: PAGE,
  }).catch(refused);
  const empty = !hits.length && (await emptyLibrary(signal));
  if (empty) return empty;

  if (!hits.length) hear("grown", refresh, signal);
  const ranked = Boolean(q || like || picture);
  const combined = Boolean(q) && !concept && COMBINED.test(q);
  const judged = concept ?? (q?.length <= MAX_NAME_LENGTH && q);
  const { panel, opener, active, blamed } = filters(params, refusal);
  const load = async (offset, top) => (await get("search", { ...search, offset, top })).hits;
  const canRankAll = Boolean(q) && !search.all;
  const options = {
    afterLast:
      canRankAll &&
      h(
        "a",
        { href: amended({ all: true, ...NO_ITEM }), "data-stay": true },
        "Show less likely items",
      ),
    load,
    concept: judged,
    combined,
    scored: ranked,
    signal,
  };
  const teachable = like || (!concept && !combined && judged);
  return h(
    "div",
    {},
    heading(
      ...describe(search, concept),
      q && contextSwitch(search.raw),
      opener,
      teachable &&
        button("Teach as a concept", () => teach(q ?? "", like ? [like] : []), { symbol: "tag" }),
      hits.length > 0 && exportButton(ranked || active ? "these hits" : "the library", search),
    ),
    panel,
    syntax(),
    meant && suggestion(meant),
    undated > 0 && h("p", { class: "note" }, `Left out: ${count(undated, "file")} without a date.`),
    !ranked && (await commonConcepts()),
    hits.length
      ? await grid(hits, options)
      : nothingFound(canRankAll, active, blamed ? "Mend the filter above." : refusal),
  );
}

/** A search that the server refuses keeps its page, so that it can be mended there. */
function refused(error) {
  if (!(error.status < 500)) throw error;
  return { hits: [], refusal: error.message };
}

function describe({ q, like, picture, all, raw }, concept) {
  const pictured = (src, title) => [h("img", { src, alt: "" }), title];
  if (picture) return [pictured(url(`pictures/${picture}`), "Like your picture"), ""];
  if (like) return [pictured(thumbnail(like), "More like this"), like];
  if (!q) return ["All items", "Search above, or start from a concept."];
  const words = COMBINED.test(q) ? "Combined search" : "Free text";
  const kind = concept
    ? h("a", { href: address("/concept", { name: concept }) }, `Concept “${concept}”`)
    : words;
  return [
    q,
    [
      kind,
      raw ? " · ranked by the detector alone" : " · ranked in context",
      all && " · every item",
    ],
  ];
}

function contextSwitch(raw) {
  return toggle("Context", {
    id: "context",
    title: "Switch off to see the detector's own ranking",
    checked: !raw,
    onchange: () => go(amended({ raw: !raw })),
  });
}

function syntax() {
  const row = ([query, meaning]) => [h("dt", {}, h("code", {}, query)), h("dd", {}, meaning)];
  return h(
    "details",
    { class: "syntax" },
    h("summary", {}, "Combine with AND and OR, exclude with NOT, or search only what is said"),
    h("dl", { class: "facts" }, Object.entries(SYNTAX).map(row)),
  );
}

function suggestion(meant) {
  const link = h("a", { href: amended({ q: meant, ...NO_ITEM }) }, meant);
  return h("p", { class: "note" }, "Did you mean ", link, "?");
}

async function commonConcepts() {
  const common = (await lexicon()).filter(({ tagged }) => tagged).slice(0, COMMON_CONCEPTS);
  const chip = ({ name, tagged }) =>
    h(
      "a",
      { class: "chip", href: amended({ q: name, ...NO_ITEM }) },
      name,
      h("small", {}, tagged.toLocaleString("en")),
    );
  return h("nav", { class: "chips", "aria-label": "Common concepts" }, common.map(chip));
}

function nothingFound(canRankAll, filtered, refusal) {
  if (refusal) return notice("warning", "This search cannot be made", h("p", {}, refusal));
  return notice(
    "search",
    "Nothing matches",
    h(
      "p",
      {},
      filtered
        ? "Try other words, or fewer filters."
        : "The library does not seem to show this. Try other words.",
    ),
    h(
      "div",
      { class: "tools" },
      canRankAll &&
        h("a", { class: "button primary", href: amended({ all: true }) }, "Show the closest items"),
      filtered > 0 && h("a", { class: "button", href: withoutFilters() }, "Clear the filters"),
      h("a", { class: "button", href: "/concepts" }, "Browse the concepts"),
    ),
  );
}
