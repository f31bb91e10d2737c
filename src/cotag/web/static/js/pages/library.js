// What the library holds, what is offline, what could not be read, and its videos.

import { address } from "../core/address.js";
import { get, thumbnail } from "../core/api.js";
import { button, h, heading, icon } from "../core/dom.js";
import { clock, count, fileName, length } from "../core/format.js";
import { exportButton } from "../parts/exporter.js";
import { PAGE } from "../parts/grid.js";
import { emptyLibrary } from "../parts/notice.js";

const MAX_PROBLEMS = 500;

export async function libraryPage(params, signal) {
  const info = await get("info");
  const figures = [
    ["Videos", info.videos],
    ["Footage", length(3600 * info.hours)],
    ["Photos", info.photos],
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
      info.items > 0 && exportButton("the library", {}),
    ),
    info.items ? h("dl", { class: "statistics" }, figures.map(figure)) : await emptyLibrary(signal),
    offline(Object.entries(info.offline)),
    problems(info.problems),
    info.videos > 0 && (await videos(info.videos)),
  );
}

function trouble(title, advice, rows) {
  const row = ([place, fact]) => h("li", {}, h("code", {}, place), h("span", {}, fact));
  return h(
    "section",
    { class: "panel trouble" },
    h("h2", {}, icon("warning"), title),
    h("p", { class: "muted" }, advice),
    h("ul", { tabindex: 0 }, rows.map(row)),
  );
}

function offline(disks) {
  const advice = [
    "These files can still be searched. To play them, connect the disk, or if they have moved, run ",
    h("code", {}, "cotag relink OLD NEW"),
    ".",
  ];
  const rows = disks.map(([disk, files]) => [disk, count(files, "file")]);
  return disks.length > 0 && trouble("Offline", advice, rows);
}

function problems(all) {
  const advice = [
    "Mend or replace them and run ",
    h("code", {}, "cotag index"),
    " again. ",
    all.length > MAX_PROBLEMS && [h("code", {}, "cotag info"), " lists them all."],
  ];
  const rows = all
    .slice(0, MAX_PROBLEMS)
    .map(({ path, cause, partial }) => [path, partial ? `Read in part: ${cause}` : cause]);
  return all.length > 0 && trouble(`${count(all.length, "file")} could not be read`, advice, rows);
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
