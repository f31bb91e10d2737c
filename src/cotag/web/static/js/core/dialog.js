// Modal dialogs.

import { button, form, h } from "./dom.js";

/** Open a dialog. Escape and a click beside it close it, and closing removes it. */
export function openDialog(label, look, ...content) {
  const dialog = h("dialog", { class: look, "aria-label": label }, content);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Show something until it is closed. */
export function tell(title, ...content) {
  const footer = h(
    "footer",
    {},
    button("Close", () => dialog.close()),
  );
  const dialog = openDialog(title, "sheet", h("div", {}, h("h2", {}, title), content, footer));
}

/**
 * Ask with a form. `act` takes its values, and a signal that ends if it is closed. If `act` fails
 * the form stays open, with the reason; otherwise it closes, and `done` takes the result.
 */
export function ask({ title, verb, act, done }, ...fields) {
  const submit = h("button", { class: "button primary" }, verb);
  const problem = h("p", { class: "problem", role: "alert" });
  const life = new AbortController();
  const run = async (values) => {
    [submit.disabled, problem.textContent] = [true, ""];
    try {
      const result = await act(values, life.signal);
      if (life.signal.aborted) return;
      dialog.close();
      done?.(result);
    } catch (error) {
      problem.textContent = error.message;
      submit.disabled = false;
    }
  };
  const footer = h(
    "footer",
    {},
    button("Cancel", () => dialog.close()),
    submit,
  );
  const dialog = openDialog(
    title,
    "sheet",
    form({}, run, h("h2", {}, title), fields, problem, footer),
  );
  dialog.addEventListener("close", () => life.abort());
}
