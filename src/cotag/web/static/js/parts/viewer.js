// The item that the address names, over the page: watch it, judge it, and step to its neighbours.

import { address, amended, go, itemParams, keyOf, openKey, pageAddress } from "../core/address.js";
import { get, thumbnail } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { button, h, icon, put } from "../core/dom.js";
import { announce, hear } from "../core/events.js";
import { clock, fileFacts, fileName } from "../core/format.js";
import { bindKeys } from "../core/keys.js";
import { actionButtons, actionKeys } from "./actions.js";
import { teach, undo } from "./corrections.js";
import { fileDetails } from "./file-details.js";
import { showHelp } from "./help.js";
import { stage } from "./stage.js";
import { tagPanel } from "./tags.js";
import { transcript } from "./transcript.js";

const NO_PAGE = { hits: () => [] };
let page = NO_PAGE;
let dialog;
let shownKey;
let life = new AbortController();

/** Tell the viewer of a page's hits, their concept, and how to `leave` the focus on closing. */
export function browse(hits, signal) {
  if (signal.aborted) return;
  page = hits;
  signal.addEventListener("abort", () => (page = NO_PAGE));
}

/** Show an item, or with null close the viewer. */
export async function showItem(id) {
  life.abort();
  if (!id) return dialog?.close();
  life = new AbortController();
  const { signal } = life;
  const listed = page.hits().find((hit) => keyOf(hit) === openKey());
  const hit = listed ?? (await get("item", { id }));
  if (signal.aborted) return;
  shownKey = openKey();
  announce("viewing", shownKey);
  if (!dialog?.open) {
    dialog = openDialog("Item", "viewer");
    dialog.addEventListener("close", onClose.bind(null, page));
  }
  fill(hit, listed && page.concept, signal);
}

function onClose(openedOn) {
  if (dialog.open) return;
  if (page === openedOn) page.leave?.(shownKey);
  if (!new URLSearchParams(location.search).has("item")) return;
  if (history.state?.from === pageAddress()) history.back();
  else go(pageAddress(), { replace: true });
}

function nearCopies({ duplicates = [] }) {
  const link = (id) =>
    h(
      "a",
      { href: amended(itemParams({ id })), title: id },
      h("img", { src: thumbnail(id), alt: id, loading: "lazy" }),
    );
  const content = [h("h3", {}, "Near copies"), h("div", { class: "copies" }, duplicates.map(link))];
  return duplicates.length > 0 && h("section", { "aria-label": "Near copies" }, content);
}

function fill(hit, concept, signal) {
  const neighbour = (step) => {
    const index = page.hits().findIndex((other) => keyOf(other) === keyOf(hit));
    return index < 0 ? undefined : page.hits()[index + step];
  };
  const step = (by) => () =>
    neighbour(by) && go(amended(itemParams(neighbour(by))), { replace: true });
  const plain = { look: "quiet", bare: true, "data-repeats": true };
  const words =
    hit.file.kind !== "photo" && transcript(hit.file, (time) => shown.seek?.(time), signal);
  const shown = stage(hit, { onTime: words.showTime, signal });
  const actions = actionButtons(hit, concept);
  const { file } = hit;
  const subject = page.combined ? { unscored: concept } : { searched: concept };
  const plays = file.kind !== "photo";
  const span = plays ? `${clock(hit.start)} – ${clock(hit.end)} · ` : "";
  const timecode = hit.timecode ? `TC ${hit.timecode} · ` : "";
  const timeline = address("/video", { file: file.number, at: hit.start });
  const body = h(
    "div",
    { class: "viewer-body", tabindex: -1 },
    h(
      "header",
      {},
      h(
        "div",
        {},
        h("h2", { class: "name", title: file.path }, fileName(file)),
        h("p", {}, span + timecode + fileFacts(file)),
      ),
      button("Previous", step(-1), {
        ...plain,
        symbol: "previous",
        key: "←",
        disabled: !neighbour(-1),
      }),
      button("Next", step(1), { ...plain, symbol: "next", key: "→", disabled: !neighbour(1) }),
      button("Close", () => dialog.close(), {
        look: "quiet",
        bare: true,
        symbol: "no",
        key: "Esc",
      }),
    ),
    shown.element,
    h(
      "footer",
      {},
      concept && h("span", { class: "question" }, `“${concept}”?`),
      actions.buttons,
      file.kind !== "sound" &&
        button("Teach", () => teach("", [hit.id]), {
          symbol: "tag",
          title: "Teach a concept from this",
        }),
      plays && h("a", { class: "button", href: timeline }, icon("film"), "Timeline"),
    ),
    h(
      "aside",
      {},
      words.element,
      file.kind !== "sound" &&
        tagPanel(hit.id, { ...subject, showRegion: shown.showRegion, signal }),
      nearCopies(hit),
      fileDetails(file),
    ),
  );
  put(dialog, body);
  body.focus();
  const keys = { ArrowLeft: step(-1), ArrowRight: step(1), u: undo, "?": showHelp };
  bindKeys(dialog, { ...keys, ...shown.keys, ...actionKeys(() => hit, concept) }, signal);
  hear("labelled", actions.update, signal);
  hear("collected", actions.update, signal);
}
