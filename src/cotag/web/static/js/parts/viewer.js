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
  const { file } = hit;
  const words = file.kind !== "photo" && transcript(file, (time) => shown.seek?.(time), signal);
  const shown = stage(hit, { onTime: words.showTime, signal });
  const actions = actionButtons(hit, concept);
  const subject = page.combined ? { unscored: concept } : { searched: concept };
  const tags =
    file.kind !== "sound" && tagPanel(hit.id, { ...subject, showRegion: shown.showRegion, signal });
  const body = h(
    "div",
    { class: "viewer-body", tabindex: -1 },
    header(hit),
    shown.element,
    footer(hit, concept, actions.buttons),
    h("aside", {}, words.element, tags, nearCopies(hit), fileDetails(file)),
  );
  put(dialog, body);
  body.focus();
  const keys = { ArrowLeft: stepper(hit, -1), ArrowRight: stepper(hit, 1), u: undo, "?": showHelp };
  bindKeys(dialog, { ...keys, ...shown.keys, ...actionKeys(() => hit, concept) }, signal);
  hear("labelled", actions.update, signal);
  hear("collected", actions.update, signal);
}

function neighbour(hit, step) {
  const index = page.hits().findIndex((other) => keyOf(other) === keyOf(hit));
  return index < 0 ? undefined : page.hits()[index + step];
}

function stepper(hit, step) {
  return () =>
    neighbour(hit, step) && go(amended(itemParams(neighbour(hit, step))), { replace: true });
}

function header(hit) {
  const { file, start, end, timecode } = hit;
  const plain = { look: "quiet", bare: true };
  const arrow = (label, symbol, key, step) =>
    button(label, stepper(hit, step), {
      ...plain,
      symbol,
      key,
      disabled: !neighbour(hit, step),
      "data-repeats": true,
    });
  const facts = [
    end && `${clock(start)} – ${clock(end)}`,
    timecode && `TC ${timecode}`,
    fileFacts(file),
  ];
  return h(
    "header",
    {},
    h(
      "div",
      {},
      h("h2", { class: "name", title: file.path }, fileName(file)),
      h("p", {}, facts.filter(Boolean).join(" · ")),
    ),
    arrow("Previous", "previous", "←", -1),
    arrow("Next", "next", "→", 1),
    button("Close", () => dialog.close(), { ...plain, symbol: "no", key: "Esc" }),
  );
}

function footer({ id, file, start }, concept, buttons) {
  const pictured = file.kind !== "sound";
  const timeline = address("/video", { file: file.number, at: start });
  const title = "Teach a concept from this";
  return h(
    "footer",
    {},
    pictured && concept && h("span", { class: "question" }, `“${concept}”?`),
    buttons,
    pictured && button("Teach", () => teach("", [id]), { symbol: "tag", title }),
    file.kind !== "photo" && h("a", { class: "button", href: timeline }, icon("film"), "Timeline"),
  );
}
