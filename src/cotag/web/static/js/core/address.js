// The address holds all state, so that Back, reloading and bookmarks work.

export const NO_ITEM = { item: null, from: null };
let listener;

/** A path with a query. Empty values are left out, and a list repeats its name. */
export function address(path, params = {}) {
  const pairs = Object.entries(params)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value || value === 0);
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** The present address with some parameters changed. */
export function amended(changes) {
  const params = new URLSearchParams(location.search);
  const kept = [...params.keys()].map((name) => [name, params.getAll(name)]);
  return address(location.pathname, { ...Object.fromEntries(kept), ...changes });
}

/** The address of the page itself, whichever item is open in it. */
export function pageAddress() {
  return amended(NO_ITEM);
}

/** The parameters that open a hit. Sentences in one item share its id, so they add their start. */
export function itemParams({ id, start, matched = [] }) {
  const timedWords = matched.some(({ source }) => source === "said" || source === "text");
  return { item: id, from: timedWords ? start : null };
}

/** What tells a hit from the others of its page. */
export function keyOf(hit) {
  return address("", itemParams(hit));
}

/** The same for the hit that the address opens, or "" if it opens none. */
export function openKey() {
  const params = new URLSearchParams(location.search);
  return address("", { item: params.get("item"), from: params.get("from") });
}

/** With `stay` the page keeps its place. With `shown` it shows the new address already. */
export function go(target, { replace = false, stay = false, shown = false } = {}) {
  const again = target === location.pathname + location.search;
  if (replace || stay || shown || again) history.replaceState(history.state, "", target);
  else history.pushState({ from: amended({}) }, "", target);
  return listener({ again, returning: stay, shown });
}

export function refresh() {
  return listener({ again: true, returning: true });
}

/** Call `show` now and whenever the address changes. Links within the app load no page. */
export function onAddress(show) {
  listener = show;
  addEventListener("popstate", () => show({ returning: true }));
  addEventListener("click", (event) => {
    const target = event.target.closest("a[href^='/']:not([target])");
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(target.getAttribute("href"), { stay: "stay" in target.dataset });
  });
  show({ returning: performance.getEntriesByType("navigation")[0]?.type !== "navigate" });
}
