// The export dialog, which ends in a download.

import { request, url } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { button, field, h } from "../core/dom.js";
import { toast } from "../core/toast.js";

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
const ENDLESS_TOP = 50;
const KEEP_DOWNLOAD_MS = 60_000;

async function download(params) {
  const response = await request(url("export", params));
  const [, quoted, encoded] = response.headers
    .get("Content-Disposition")
    .match(/filename="(.*)"|filename\*=utf-8''(.*)/);
  const name = quoted ?? decodeURIComponent(encoded);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
  return name;
}

/** `selection` holds the API's parameters for a search or a list; none mean the whole library. */
export function exportButton(what, selection) {
  return button("Export", () => openExporter(what, selection), {
    symbol: "export",
    look: "primary",
  });
}

function openExporter(what, selection) {
  const last = localStorage.getItem("format") ?? "fcp7";
  // These two rank the whole library, which is seldom what is wanted.
  const value = (selection.like || selection.all) && ENDLESS_TOP;
  const top = h("input", { name: "top", type: "number", min: 1, placeholder: "All", value });
  const handles = h("input", {
    name: "handles",
    type: "number",
    min: 0,
    step: "any",
    placeholder: "0",
  });
  const adapt = (format) => (handles.disabled = !TIMELINES.some(([name]) => name === format));
  const choice = ([value, name, use]) =>
    h(
      "label",
      { class: "choice" },
      h("input", {
        type: "radio",
        name: "format",
        value,
        checked: value === last,
        onchange: () => adapt(value),
      }),
      h("span", {}, h("strong", {}, name), h("small", {}, use)),
    );
  const group = (legend, formats) =>
    h("fieldset", {}, h("legend", {}, legend), h("div", { class: "choices" }, formats.map(choice)));
  const act = (values) => {
    localStorage.setItem("format", values.format);
    return download({ ...selection, ...values });
  };
  adapt(last);
  ask(
    { title: `Export ${what}`, verb: "Download", act, done: (name) => toast(`Downloaded ${name}`) },
    group("Timelines", TIMELINES),
    group("Tags and data", DATA),
    h(
      "div",
      { class: "fields" },
      field("Number of items", top),
      field("Handles, in seconds", handles),
    ),
  );
}
