// What can be done with a hit, as buttons and as keys, in the grid and in the viewer alike.

import { address, go } from "../core/address.js";
import { button } from "../core/dom.js";
import { isCollected, toggleCollected } from "./collecting.js";
import { judge } from "./corrections.js";
import { presentFilters } from "./filters.js";

const ACTIONS = [
  {
    key: "y",
    label: "Yes",
    symbol: "yes",
    judges: true,
    run: (hit, concept) => judge(hit, concept, true),
    pressed: (hit) => hit.label === true,
  },
  {
    key: "n",
    label: "No",
    symbol: "no",
    judges: true,
    run: (hit, concept) => judge(hit, concept, false),
    pressed: (hit) => hit.label === false,
  },
  {
    key: "m",
    label: "More like this",
    symbol: "similar",
    run: (hit) => go(address("/", { like: hit.id, ...presentFilters() })),
  },
  { key: "c", label: "Collect", symbol: "collect", run: toggleCollected, pressed: isCollected },
];

/** Yes and no need a concept to be about, and all but collecting needs a picture. */
function available({ file }, concept) {
  const applies = ({ key, judges }) => (file.kind === "sound" ? key === "c" : concept || !judges);
  return ACTIONS.filter(applies);
}

/** The buttons, and a function that brings their pressed state up to date. */
export function actionButtons(hit, concept, options) {
  const actions = available(hit, concept);
  const buttons = actions.map(({ key, label, symbol, run }) =>
    button(label, () => run(hit, concept), {
      symbol,
      look: symbol,
      key: key.toUpperCase(),
      ...options,
    }),
  );
  const update = () =>
    actions.forEach(({ pressed }, index) => pressed && (buttons[index].ariaPressed = pressed(hit)));
  update();
  return { buttons, update };
}

export function actionKeys(currentHit, concept) {
  const attempt = (action) => () =>
    available(currentHit(), concept).includes(action) && action.run(currentHit(), concept);
  return Object.fromEntries(ACTIONS.map((action) => [action.key, attempt(action)]));
}
