// The export dialog, which ends in a download.

import { get, post, remove, url } from "../core/api.js";
import { ask, tell } from "../core/dialog.js";
import { button, field, h, put } from "../core/dom.js";
import { toast } from "../core/toast.js";
import { sleep } from "../core/turns.js";

const TIMELINES = [
  ["fcp7", "Final Cut 7 XML", "Premiere Pro, DaVinci Resolve"],
  ["otio", "OpenTimelineIO", "Resolve, Kdenlive, pipelines"],
  ["edl", "CMX 3600 EDL", "Avid and nearly any editor"],
];
const DATA = [
  ["csv", "Spreadsheet", "A row of CSV for each item"],
  ["json", "JSON", "Items with their tags"],
  ["vtt", "WebVTT", "Tags as subtitles"],
  ["xmp", "XMP sidecars", "Keywords for asset managers"],
  ["scores", "Score table", "Every concept's score"],
  ["labels", "Labels", "Your yes and no answers"],
  ["trec", "TREC run", "For trec_eval"],
];
const BACKUP = ["lists", "Lists", "A backup, to import anywhere"];
const TRANSCRIPTS = [
  ["srt", "SubRip", "Subtitles for any editor"],
  ["transcript-vtt", "WebVTT subtitles", "Subtitles for the web"],
  ["txt", "Plain text", "To read and quote"],
];
const ENDLESS_TOP = 50;
const POLL_MS = 250;

/** Follow an export to its download. Closing the dialog cancels it. */
async function download(params, status, closed) {
  const given = Object.entries(params).filter(([, value]) => value);
  const { key } = await post("exports", Object.fromEntries(given));
  try {
    while (!closed.aborted) {
      const { stage, share, name, notes } = await get(`exports/${key}`);
      put(status, stage || "Starting", h("progress", { value: share, "aria-label": "Exported" }));
      if (name && !closed.aborted) {
        h("a", { href: url(`exports/${key}/file`), download: name }).click();
        return { name, notes };
      }
      await sleep(POLL_MS);
    }
  } finally {
    put(status);
  }
  await remove(`exports/${key}`);
  toast("The export was cancelled");
}

function report({ name, notes }) {
  if (!notes.length) return toast(`Downloaded ${name}`);
  tell(
    `Downloaded ${name}`,
    h(
      "ul",
      { class: "notes" },
      notes.map((note) => h("li", {}, note)),
    ),
  );
}

/** `selection` holds the API's parameters for a search or a list; none mean the whole library. */
export function exportButton(what, selection, look = "primary") {
  return button("Export", () => openExporter(what, selection), { symbol: "export", look });
}

function openExporter(what, selection) {
  const last = localStorage.getItem("format") ?? "fcp7";
  const isSearch = !selection.list && Object.values(selection).some(Boolean);
  // These two rank the whole library, which is seldom what is wanted.
  const value = (selection.like || selection.picture || selection.all) && ENDLESS_TOP;
  const top = h("input", { name: "top", type: "number", min: 1, placeholder: "All", value });
  const number = (name, min, placeholder) =>
    h("input", { name, type: "number", min, step: "any", placeholder });
  const [handles, rate] = [number("handles", 0, "0"), number("rate", 1, "The clips' highest")];
  const adapt = (format) =>
    (handles.disabled = rate.disabled = !TIMELINES.some(([name]) => name === format));
  const choice = ([value, name, use]) =>
    h(
      "label",
      { class: "choice" },
      h("input", {
        type: "radio",
        name: "format",
        required: true,
        value,
        checked: value === last,
        onchange: () => adapt(value),
      }),
      h("span", {}, h("strong", {}, name), h("small", {}, use)),
    );
  const group = (legend, formats) =>
    h("fieldset", {}, h("legend", {}, legend), h("div", { class: "choices" }, formats.map(choice)));
  const status = h("p", { class: "status" });
  const act = (values, closed) => {
    localStorage.setItem("format", values.format);
    return download({ ...selection, ...values }, status, closed);
  };
  adapt(last);
  ask(
    { title: `Export ${what}`, verb: "Download", act, done: report },
    group("Timelines", TIMELINES),
    group("Tags and data", isSearch ? DATA : [...DATA, BACKUP]),
    group("Transcripts", TRANSCRIPTS),
    h(
      "div",
      { class: "fields" },
      field("Number of items", top),
      field("Handles, in seconds", handles),
      field("Frames a second", rate),
    ),
    status,
  );
}
