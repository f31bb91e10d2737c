// The lexicon by category, with the numbers of items tagged and judged.

import { address } from "../core/address.js";
import { button, h, heading, icon, meter, put } from "../core/dom.js";
import { count } from "../core/format.js";
import { teach } from "../parts/corrections.js";
import { lexicon } from "../parts/lexicon.js";
import { emptyLibrary, notice } from "../parts/notice.js";
import { conceptAddress } from "./concept.js";

const SHOWN_AT_FIRST = 8;
const TAUGHT = "Taught by you";

export async function conceptsPage(params, signal) {
  const concepts = await lexicon({ fresh: true });
  const present = concepts.filter(({ tagged }) => tagged).length;
  const empty = !present && (await emptyLibrary(signal));
  if (empty) return empty;

  const columns = h("div");
  const show = (typed) => {
    const holds = (text) => text.toLowerCase().includes(typed.trim().toLowerCase());
    const found = concepts.filter(({ name, category, synonyms }) =>
      [name, category, ...synonyms].some(holds),
    );
    const group = ({ taught, category }) => (taught ? TAUGHT : category || "Other");
    const groups = [
      ...Map.groupBy(
        found.toSorted((a, b) => b.taught - a.taught),
        group,
      ),
    ];
    const most = concepts[0].tagged || 1;
    const first = groups.length > 1 ? SHOWN_AT_FIRST : Infinity;
    put(
      columns,
      found.length
        ? h(
            "div",
            { class: "categories" },
            groups.map(([name, members]) =>
              category(name, members, most, name === TAUGHT ? Infinity : first),
            ),
          )
        : notice(
            "tag",
            "No such concept",
            button(`Teach “${typed}”`, () => teach(typed), { look: "primary" }),
          ),
    );
  };
  show("");
  const filter = h("input", {
    type: "search",
    placeholder: "Filter the concepts",
    "aria-label": "Filter the concepts",
    oninput: () => show(filter.value),
  });
  return h(
    "div",
    {},
    heading(
      "Concepts",
      `${count(concepts.length, "concept")}, of which ${present.toLocaleString("en")} appear in this library.`,
      filter,
      button("Teach a new concept", () => teach(), { symbol: "add", look: "primary" }),
    ),
    columns,
  );
}

function category(name, members, most, first) {
  const rows = (concepts) =>
    h(
      "ul",
      { class: "counts" },
      concepts.map((concept) => row(concept, most)),
    );
  const rest = members.slice(first);
  return h(
    "section",
    { class: "panel" },
    h("h2", {}, h("span", {}, name), h("small", {}, count(members.length, "concept"))),
    rows(members.slice(0, first)),
    rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), rows(rest)),
  );
}

function row({ name, synonyms, tagged, yes, no }, most) {
  const label = `Labels of ${name}`;
  const judged = (number, symbol) =>
    number > 0 &&
    h("small", { class: symbol, title: `${number} judged ${symbol}` }, icon(symbol), number);
  return h(
    "li",
    {},
    h(
      "a",
      {
        href: address("/", { q: name }),
        title: synonyms.join(", ") || null,
        class: !tagged && "muted",
      },
      h("span", { class: "name" }, name),
      judged(yes, "yes"),
      judged(no, "no"),
      meter(tagged / most),
      h("span", { class: "score" }, tagged.toLocaleString("en")),
    ),
    h(
      "a",
      { class: "edit", href: conceptAddress(name), title: label, "aria-label": label },
      icon("edit"),
    ),
  );
}
