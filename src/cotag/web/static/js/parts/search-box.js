// The search box, which completes the term after the last AND, OR or NOT.

import { NO_ITEM, address, amended, go } from "../core/address.js";
import { count } from "../core/format.js";
import { h, put } from "../core/dom.js";
import { presentFilters } from "./filters.js";
import { lexicon } from "./lexicon.js";

const LAST_TERM = /^(.*(?:\b(?:AND|OR|NOT)\s+|\(\s*))?(.*)$/s;
const MAX_COMPLETIONS = 8;

/** Concepts with a word that begins so: an exact name first, then names, then synonyms. */
function matching(concepts, typed) {
  const term = typed.trim().toLowerCase();
  const holds = (name) => ` ${name}`.toLowerCase().replaceAll("_", " ").includes(` ${term}`);
  const exact = concepts.filter(({ name }) => name.toLowerCase() === term);
  const named = concepts.filter(({ name }) => holds(name));
  const meant = concepts.filter(({ synonyms }) => synonyms.some(holds));
  return term ? [...new Set([...exact, ...named, ...meant])].slice(0, MAX_COMPLETIONS) : [];
}

export function searchBox(form) {
  const [input, list] = [form.elements.q, form.querySelector("ul")];
  let offers = [];
  let chosen = -1;

  function show(queries) {
    [offers, chosen] = [queries, -1];
    put(list, offers.map(option));
    list.hidden = !offers.length;
    input.ariaExpanded = String(!list.hidden);
    input.removeAttribute("aria-activedescendant");
  }

  function option({ query, concept }, index) {
    const onmousedown = (event) => {
      event.preventDefault();
      search(query);
    };
    return h(
      "li",
      { id: `completion-${index}`, role: "option", onmousedown },
      h("span", {}, concept.name),
      h("small", {}, count(concept.tagged, "item")),
    );
  }

  function choose(step) {
    chosen = (Math.max(chosen, step < 0 ? 0 : -1) + step + offers.length) % offers.length;
    [...list.children].forEach((item, index) => (item.ariaSelected = String(index === chosen)));
    input.setAttribute("aria-activedescendant", list.children[chosen].id);
  }

  function search(query) {
    const params = {
      q: query.trim(),
      like: null,
      picture: null,
      all: null,
      ...NO_ITEM,
      ...presentFilters(),
    };
    input.blur();
    return go(location.pathname === "/" ? amended(params) : address("/", params));
  }

  input.addEventListener("input", async () => {
    const concepts = await lexicon();
    if (document.activeElement !== input) return;
    const [, head = "", term] = input.value.match(LAST_TERM);
    show(matching(concepts, term).map((concept) => ({ query: head + concept.name, concept })));
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && offers.length) choose(step);
    else if (event.key === "Escape") offers.length ? show([]) : input.blur();
    else return;
    event.preventDefault();
  });
  input.addEventListener("focus", () => lexicon());
  input.addEventListener("blur", () => show([]));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search(offers[chosen]?.query ?? input.value);
  });
  return input;
}
