// The address holds all state, so that Back, reloading and bookmarks work.

let listener;
let returned = false;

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
  return amended({ item: null });
}

/** Whether Back or Forward led to the present address. */
export function hasReturned() {
  return returned;
}

export function go(target, { replace = false } = {}) {
  returned = false;
  const again = target === location.pathname + location.search;
  const state = replace || again ? history.state : { from: amended({}) };
  history[replace || again ? "replaceState" : "pushState"](state, "", target);
  return listener({ again });
}

export function refresh() {
  returned = false;
  return listener({ again: true });
}

/** Call `show` now and whenever the address changes. Links within the app load no page. */
export function onAddress(show) {
  listener = show;
  addEventListener("popstate", () => {
    returned = true;
    show({});
  });
  addEventListener("click", (event) => {
    const target = event.target.closest("a[href^='/']:not([target])");
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(target.getAttribute("href"));
  });
  show({});
}
