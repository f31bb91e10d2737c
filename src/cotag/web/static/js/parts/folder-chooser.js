// A dialog for choosing a folder on the server's machine.

import { get } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { button, field, h, put } from "../core/dom.js";
import { baseName } from "../core/format.js";
import { turns } from "../core/turns.js";

/** Like `ask`, with the folder among the values as `path`. */
export function chooseFolder(question, ...fields) {
  const inTurn = turns();
  const list = h("ul", { class: "disk", "aria-label": "Folders" });
  const input = h("input", {
    name: "path",
    required: true,
    autocomplete: "off",
    placeholder: "Choose below, or type its path",
    onchange: () => open(input.value || null),
  });
  const row = (label, path, symbol = "folder") =>
    h(
      "li",
      {},
      button(label, () => enter(path), { symbol, look: "quiet" }),
    );

  async function show(wanted) {
    const { path, parent, folders } = await get("disk", { path: wanted });
    const inside = folders.map((folder) => row(path ? baseName(folder) : folder, folder));
    put(list, path && row("Up", parent, "previous"), inside).scrollTo(0, 0);
  }

  function open(path) {
    const explain = ({ message }) =>
      put(list, path && row("Back", null, "previous"), h("li", { class: "muted" }, message));
    return inTurn(() => show(path).catch(explain));
  }

  async function enter(path) {
    input.value = path ?? "";
    await open(path);
    list.querySelector("button")?.focus();
  }

  ask(question, field("Folder", input), list, fields);
  open(null);
}
