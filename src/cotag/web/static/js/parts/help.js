// The list of keyboard shortcuts.

import { tell } from "../core/dialog.js";
import { h } from "../core/dom.js";

const SHORTCUTS = [
  ["/", "Search"],
  ["← ↑ → ↓", "Move among hits"],
  ["Enter", "Open the hit"],
  ["Y N", "Yes or no; again to withdraw"],
  ["U", "Undo the last label"],
  ["C", "Collect into the active list"],
  ["M", "More like this"],
  ["X A", "Select the hit, or all"],
  ["S", "Skip a question in Review"],
  ["Space", "Play or pause"],
  ["J L", "Back or forward 5 seconds"],
  [", .", "Back or forward a frame"],
  ["I O", "Set a clip's in or out point in a list"],
  ["R", "Play the shot again"],
  ["F", "Full screen"],
  ["Esc", "Close"],
];

export function showHelp() {
  const row = ([keys, effect]) => [
    h(
      "dt",
      {},
      keys.split(" ").map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, effect),
  ];
  tell("Keyboard shortcuts", h("dl", { class: "shortcuts" }, SHORTCUTS.map(row)));
}
