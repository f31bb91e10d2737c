// Single-key shortcuts, which stay out of the way of typing, and clicks that were not meant.

const TYPING = "input:not([type=range], [type=checkbox]), select, textarea";
const OWN_KEYS = [
  [/^( |Enter)$/, "button, summary, [type=checkbox]"],
  [/^Enter$/, "a"],
  [/^(Arrow|Home|End)/, "[type=range]"],
];

function belongsToControl({ key, target }) {
  const owns = ([keys, controls]) => keys.test(key) && target.matches(controls);
  return target.matches(TYPING) || OWN_KEYS.some(owns);
}

/** Run `actions[key]` for keys pressed within `scope`. A dialog shields the page beneath it. */
export function bindKeys(scope, actions, signal) {
  const listener = (event) => {
    const letter = event.key?.length === 1;
    const action = actions[letter ? event.key.toLowerCase() : event.key];
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    const dialog = event.target.closest("dialog");
    if (!action || modified || event.defaultPrevented || belongsToControl(event)) return;
    if (dialog && !dialog.contains(scope)) return;
    event.preventDefault();
    // A key held down must not judge item after item.
    if (!(letter && event.repeat)) action();
  };
  scope.addEventListener("keydown", listener, { signal });
}

/** The first click may put another control under the pointer, which the second must not press. */
export function ignoreDoubleClicks() {
  const listener = (event) => {
    const control = event.target.closest("a, button, label, video") ?? event.target;
    const acts = control.matches("a, button, label, video, dialog, .strip, .shots *");
    if (event.detail < 2 || !acts || "repeats" in control.dataset) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["mousedown", "click"]) addEventListener(type, listener, { capture: true });
}
