// What a file and its sidecars say about it, with links to the files that share it.

import { address } from "../core/address.js";
import { get } from "../core/api.js";
import { h, put } from "../core/dom.js";

function link(text, params) {
  return text && h("a", { href: address("/", params) }, text);
}

export function fileDetails(file) {
  const section = h("section", { "aria-label": "File" });
  const folder = file.path.replace(/[/\\][^/\\]*$/, "");
  const show = ({ title, caption, creator, people, rating, camera, place, keywords }) => {
    const town = [place.town, place.region, place.country].filter(Boolean).join(", ");
    const keyword = ({ name }) => [
      link(name, { q: `keyword:"${name.replaceAll('"', " ")}"` }),
      " ",
    ];
    const facts = Object.entries({
      Title: title,
      Caption: caption,
      Keywords: keywords.length > 0 && keywords.map(keyword),
      Rating: rating > 0 && "★".repeat(rating),
      People: people.join(", "),
      By: creator,
      Camera: link(camera, { camera }),
      Place: link(town, { place: town }),
      Folder: link(folder, { folder }),
    });
    const row = ([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)];
    put(
      section,
      h("h3", {}, "File"),
      file.changed && h("p", { class: "problem" }, "It has changed since its folder was scanned."),
      h("dl", { class: "facts" }, facts.map(row)),
    );
  };
  get(`files/${file.number}/metadata`).then(show);
  return section;
}
