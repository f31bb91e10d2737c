// The words that made something a hit.

import { h } from "../core/dom.js";

const SOURCES = { said: "Said", text: "Text", name: "Name", keyword: "Keyword", place: "Place" };
const NOT_SOUGHT = /\b(AND|OR|NOT)\b|\w+:/g;

/** Mark the words that begin as one in the page's query does. */
function marked(text) {
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const words = query.replace(NOT_SOUGHT, " ").match(/[\p{L}\p{N}]{2,}/gu);
  if (!words) return text;
  const sought = new RegExp(
    `((?<![\\p{sc=Latin}\\p{N}])(?:${words.join("|")})\\p{sc=Latin}*)`,
    "iu",
  );
  return text.split(sought).map((part, index) => (index % 2 ? h("mark", {}, part) : part));
}

export function snippets({ matched = [] }) {
  const line = ({ source, snippet }) =>
    h(
      "span",
      { class: "snippet" },
      h("small", {}, SOURCES[source]),
      " ",
      h("bdi", {}, marked(snippet)),
    );
  return matched.filter(({ source }) => source in SOURCES).map(line);
}
