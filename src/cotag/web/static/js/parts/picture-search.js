// Searching by a picture from the user's disk: chosen with a button, dropped or pasted.

import { address, go } from "../core/address.js";
import { upload } from "../core/api.js";
import { h } from "../core/dom.js";
import { presentFilters } from "./filters.js";

async function searchBy(file) {
  if (!file) return;
  const { picture } = await upload("pictures", file);
  await go(address("/", { picture, ...presentFilters() }));
}

export function offerPictureSearch(button) {
  const chooser = h("input", { type: "file", hidden: true });
  chooser.addEventListener("change", () =>
    searchBy(chooser.files[0]).finally(() => (chooser.value = "")),
  );
  button.after(chooser);
  button.addEventListener("click", () => chooser.click());
  addEventListener("paste", (event) => searchBy(event.clipboardData.files[0]));

  // One of the page's own thumbnails also counts as a file while it is dragged.
  let fromPage = false;
  addEventListener("dragstart", () => (fromPage = true));
  addEventListener("dragend", () => (fromPage = false));
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (fromPage || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") searchBy(event.dataTransfer.files[0]);
    });
  }
}
