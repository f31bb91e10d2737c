// Builds elements. Strings become text nodes, so no name is ever read as markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replace an element's children. Lists are flattened; null, undefined and false are left out. */
export function put(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...present);
  return element;
}

export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

export function icon(name) {
  const shape = svg("use", { href: `/static/icons.svg#${name}` });
  return svg("svg", { class: "icon", "aria-hidden": "true" }, shape);
}

/** A button. With `bare`, the label is only its tooltip and its name for screen readers. */
export function button(label, onclick, { symbol, key, look = "", bare, ...attributes } = {}) {
  const title = key ? `${label} (${key})` : bare && label;
  return h(
    "button",
    { type: "button", class: `button ${look}`, "aria-label": label, title, onclick, ...attributes },
    symbol && icon(symbol),
    !bare && label,
    !bare && key && h("kbd", {}, key),
  );
}

export function field(label, control, problem) {
  const message = problem && h("small", { class: "problem", role: "alert" }, problem);
  return h("label", { class: "field" }, h("span", {}, label), control, message);
}

export function toggle(label, { title, ...attributes }) {
  const input = h("input", { type: "checkbox", role: "switch", ...attributes });
  return h("label", { class: "switch", title }, input, label);
}

/** A form that hands its fields to `act` as an object, in place of loading a page. */
export function form(attributes, act, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    return act(Object.fromEntries(new FormData(event.target)));
  };
  return h("form", { ...attributes, onsubmit }, children);
}

/** A field for the name of a concept or a list, which says so if it holds only spaces. */
export function nameInput(attributes) {
  const oninput = ({ target }) =>
    target.setCustomValidity(target.required && !target.value.trim() ? "Type a name." : "");
  const defaults = { name: "name", required: true, autocomplete: "off", maxlength: 200, oninput };
  return h("input", { ...defaults, ...attributes });
}

export function conceptInput(attributes = {}) {
  const defaults = { name: "concept", list: "concept-names", "aria-label": attributes.placeholder };
  return nameInput({ ...defaults, ...attributes });
}

export function heading(title, subtitle, ...tools) {
  return h(
    "header",
    { class: "heading" },
    h("div", {}, h("h1", {}, title), subtitle && h("p", {}, subtitle)),
    h("div", { class: "tools" }, tools),
  );
}

/** A bar that is filled to a share from 0 to 1. */
export function meter(share) {
  return h("span", { class: "meter" }, h("span", { style: { width: `${100 * share}%` } }));
}
