// Starts the app: shows the page that the address names, and the item in it, if it names one.

import { onAddress, pageAddress } from "./core/address.js";
import { NO_ANSWER } from "./core/api.js";
import { h } from "./core/dom.js";
import { hear } from "./core/events.js";
import { bindKeys, ignoreDoubleClicks } from "./core/keys.js";
import { enterPlace, leavePlace, place } from "./core/place.js";
import { toast } from "./core/toast.js";
import { conceptPage } from "./pages/concept.js";
import { conceptsPage } from "./pages/concepts.js";
import { graphPage } from "./pages/graph.js";
import { libraryPage } from "./pages/library.js";
import { listsPage } from "./pages/lists.js";
import { reviewPage } from "./pages/review.js";
import { searchPage } from "./pages/search.js";
import { videoPage } from "./pages/video.js";
import { watchIndexing } from "./parts/activity.js";
import { undo } from "./parts/corrections.js";
import { showHelp } from "./parts/help.js";
import { notice } from "./parts/notice.js";
import { offerPictureSearch } from "./parts/picture-search.js";
import { searchBox } from "./parts/search-box.js";
import { showItem } from "./parts/viewer.js";

const PAGES = {
  "/": searchPage,
  "/video": videoPage,
  "/review": reviewPage,
  "/concepts": conceptsPage,
  "/concept": conceptPage,
  "/graph": graphPage,
  "/lists": listsPage,
  "/library": libraryPage,
};

const SECTIONS = { "/concept": "/concepts", "/video": "/library" };

const main = document.querySelector("main");
const box = searchBox(document.querySelector(".search-box"));
let shown = { address: null, life: new AbortController() };

/** A page is a function of the address's parameters and a signal that ends when it is left. */
async function showPage(params, returning) {
  if (!main.ariaBusy) leavePlace();
  enterPlace(returning);
  shown.life.abort();
  shown = { address: pageAddress(), life: new AbortController() };
  const { signal } = shown.life;
  if (document.activeElement !== box) box.value = params.get("q") ?? "";
  for (const link of document.querySelectorAll("nav[aria-label=Pages] a")) {
    link.ariaCurrent =
      link.pathname === (SECTIONS[location.pathname] ?? location.pathname) ? "page" : null;
  }
  main.ariaBusy = "true";
  const content = await PAGES[location.pathname](params, signal).catch((error) =>
    notice("warning", "This page could not be shown", h("p", {}, error.message)),
  );
  if (signal.aborted) return;
  const focused = main.contains(document.activeElement) && document.activeElement;
  main.replaceChildren(content);
  main.ariaBusy = null;
  document.title = `${main.querySelector("h1, h2").textContent} · cotag`;
  // A control that changed the address keeps the focus, although it was made anew.
  const successor = focused && document.getElementById(focused.id);
  if (focused) (successor ?? main).focus({ preventScroll: true });
  if (returning || !successor) scrollTo(0, place().scroll ?? 0);
}

/** Whether the user is not busy with a control. */
function idle() {
  return !document.activeElement.matches(":is(a, button, input, select):not(dialog *)");
}

onAddress(async ({ again, returning, shown: isShown }) => {
  if (isShown) return (shown.address = pageAddress());
  const before = shown.address;
  const changed = again || pageAddress() !== before;
  if (changed) await showPage(new URLSearchParams(location.search), returning);
  await showItem(new URLSearchParams(location.search).get("item"));
  // After a new search the keys act on its first hit, and after a return on the one that was left.
  if (changed && (returning || (before && location.pathname === "/")) && idle()) {
    main.querySelector(".card > a[tabindex='0']")?.focus({ preventScroll: true });
  }
});

bindKeys(document, { "/": () => box.select(), "?": showHelp, u: undo });
document.querySelector("#help").addEventListener("click", showHelp);
ignoreDoubleClicks();
offerPictureSearch(document.querySelector("#by-picture"));
watchIndexing(document.querySelector("#activity"));

hear("connected", (connected) => {
  toast(connected ? "The server is back." : NO_ANSWER, { error: !connected, lasting: !connected });
  for (const picture of document.images) {
    if (connected && picture.complete && !picture.naturalWidth) picture.src += "";
  }
});

addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, { error: true, lasting: event.reason.message === NO_ANSWER });
  if (event.reason.name === "ServerError") event.preventDefault();
});
