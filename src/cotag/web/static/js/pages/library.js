// What the library holds, its folders, what is offline, what could not be read, and its videos.

import { address, refresh } from "../core/address.js";
import { get, thumbnail } from "../core/api.js";
import { button, h, heading, icon } from "../core/dom.js";
import { hear } from "../core/events.js";
import { baseName, clock, count, fileName, length } from "../core/format.js";
import { stagePanel } from "../parts/activity.js";
import { offlineBadge } from "../parts/card.js";
import { exportButton } from "../parts/exporter.js";
import { addFolderButton, folderPanel, relinkButton } from "../parts/folders.js";
import { PAGE } from "../parts/grid.js";
import { emptyLibrary } from "../parts/notice.js";

const MAX_PROBLEMS = 500;

export async function libraryPage(params, signal) {
  const [info, folders] = await Promise.all([get("info"), get("folders")]);
  hear("indexing", ({ ended, items }) => (ended || (items && !info.items)) && refresh(), signal);
  const figures = [
    ["Videos", info.videos],
    ["Footage", info.hours && length(3600 * info.hours)],
    ["Photos", info.photos],
    ["Sound files", info.sounds],
    ["Items", info.items],
    ["Concepts", info.concepts],
    ["Labels", info.labels],
  ];
  const figure = ([name, value]) =>
    h("div", { class: "panel" }, h("dt", {}, name), h("dd", {}, value.toLocaleString("en")));
  return h(
    "div",
    { class: "stack" },
    heading(
      "Library",
      [info.folder, info.model].filter(Boolean).join(" · "),
      h("a", { class: "button", href: "/docs", target: "_blank" }, "JSON API"),
      info.items > 0 && exportButton("the library", {}, ""),
      folders.length > 0 && addFolderButton(),
    ),
    info.items > 0 &&
      h("dl", { class: "statistics" }, figures.filter(([, value]) => value).map(figure)),
    !info.items && !folders.length && (await emptyLibrary(signal)),
    await stagePanel(signal),
    folders.length > 0 && folderPanel(folders),
    Object.keys(info.offline).length > 0 && offline(await get("offline"), info.offline),
    stranded(info.stranded),
    problems(info.problems),
    info.videos > 0 && (await videos(info.videos)),
  );
}

function trouble(title, advice, rows) {
  return (
    rows.length > 0 &&
    h(
      "section",
      { class: "panel rows trouble" },
      h("h2", {}, icon("warning"), title),
      h("p", { class: "muted" }, advice),
      h(
        "ul",
        { tabindex: 0 },
        rows.map((cells) => h("li", {}, cells)),
      ),
    )
  );
}

function fileRow(path, fact) {
  return [h("code", {}, path), h("span", {}, fact)];
}

function offline(files, counts) {
  const advice =
    "These files can still be searched. To play them, connect the disk, or relink them if they have moved.";
  const row = ([place, paths]) => {
    const unnamed = counts[place] - paths.length;
    const names = paths.map(baseName).join(", ") + (unnamed > 0 ? ` and ${unnamed} more` : "");
    const about = [h("code", {}, place), ` · ${count(counts[place] ?? paths.length, "file")}`];
    return [h("span", {}, about, h("p", { class: "muted" }, names)), relinkButton(place)];
  };
  return trouble("Offline", advice, Object.entries(files).map(row));
}

function stranded(files) {
  const advice =
    "The pictures of these files have changed. What is listed is kept, and applies again if the earlier file is indexed.";
  const row = ({ path, labels, entries }) =>
    fileRow(path, `${count(labels, "label")}, ${count(entries, "clip")} in lists`);
  return trouble("Labels that could not follow an edit", advice, files.map(row));
}

function problems(all) {
  const row = ({ path, cause, partial }) =>
    fileRow(path, partial ? `Read in part: ${cause}` : cause);
  const shown = all.length > MAX_PROBLEMS ? `These are the first ${MAX_PROBLEMS}. ` : "";
  const advice = `${shown}Mend or replace them, and rescan their folder.`;
  const title = `${count(all.length, "file")} could not be read`;
  return trouble(title, advice, all.slice(0, MAX_PROBLEMS).map(row));
}

async function videos(total) {
  const list = h("ul", { class: "grid" });
  const tile = ({ id, file }) =>
    h(
      "li",
      { class: "card" },
      h(
        "a",
        { href: address("/video", { file: file.number }), title: file.id },
        h(
          "span",
          { class: "picture" },
          h("img", { src: thumbnail(id), alt: "", loading: "lazy" }),
          h("span", { class: "badge" }, icon("film"), clock(file.duration)),
          !file.online && offlineBadge(),
        ),
        h("span", { class: "caption" }, h("span", { class: "name" }, fileName(file))),
      ),
    );
  const load = async () => {
    more.hidden = true;
    const { hits } = await get("search", {
      kind: "video",
      per_file: 1,
      offset: list.children.length,
      top: PAGE,
    });
    list.append(...hits.map(tile));
    more.hidden = list.children.length >= total;
  };
  const more = button("Show more", load);
  await load();
  return h("section", { class: "stack" }, h("h2", {}, "Videos"), list, h("div", {}, more));
}
