// The library's folders, and what can be done with them.

import { address, go, refresh } from "../core/address.js";
import { patch, post, remove } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { button, h, toggle } from "../core/dom.js";
import { baseName, count } from "../core/format.js";
import { toast } from "../core/toast.js";
import { checkIndexing } from "./activity.js";
import { offlineBadge } from "./card.js";
import { chooseFolder } from "./folder-chooser.js";

export function addFolderButton() {
  const act = ({ path, watched }) => post("folders", { path, watched: Boolean(watched) });
  const done = () => go("/library").then(checkIndexing);
  const open = () =>
    chooseFolder(
      { title: "Add a folder", verb: "Index this folder", act, done },
      toggle("Watch it for new files", { name: "watched", checked: true }),
    );
  return button("Add a folder", open, { symbol: "add", look: "primary" });
}

export function relinkButton(old) {
  const act = ({ path }) => post("relink", { old, new: path });
  const done = (files) => refresh().then(() => toast(`Relinked ${count(files, "file")}`));
  const open = () =>
    chooseFolder({ title: `Where is “${baseName(old)}” now?`, verb: "Relink", act, done });
  return button("Relink", open);
}

function forget(path) {
  const done = (files) => refresh().then(() => toast(`Removed ${count(files, "file")}`));
  ask(
    {
      title: `Remove “${baseName(path)}” from the library?`,
      verb: "Remove",
      act: () => remove("folders", { path }),
      done,
    },
    h("p", {}, "No file is deleted. Your labels return if you index the folder again."),
  );
}

function row({ path, watched, online }) {
  const onchange = ({ target }) =>
    patch("folders", { path, watched: target.checked }).catch((error) => {
      target.checked = !target.checked;
      throw error;
    });
  const rescan = () => post("folders", { path }).then(checkIndexing);
  return h(
    "li",
    {},
    h(
      "span",
      {},
      h("a", { href: address("/", { folder: path }) }, path),
      !online && offlineBadge(),
    ),
    h(
      "div",
      { class: "tools" },
      toggle("Watch", { checked: watched, onchange }),
      button("Rescan", rescan, { disabled: !online }),
      relinkButton(path),
      button("Remove", () => forget(path)),
    ),
  );
}

export function folderPanel(folders) {
  const rescan = () => post("indexing").then(checkIndexing);
  return h(
    "section",
    { class: "panel rows", "aria-label": "Folders" },
    h("header", {}, h("h2", {}, "Folders"), folders.length > 1 && button("Rescan all", rescan)),
    h("p", { class: "muted" }, "While the app runs, new files in a watched folder are indexed."),
    h("ul", {}, folders.map(row)),
  );
}
