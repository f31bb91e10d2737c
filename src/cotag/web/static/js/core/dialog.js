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

/** Ask with a form. It stays open, with the reason, if `act` fails; `done` runs once it closed. */
export function ask({ title, verb, act, done }, ...fields) {
  const submit = h("button", { class: "button primary" }, verb);
  const problem = h("p", { class: "problem", role: "alert" });
  const run = async (values) => {
    submit.disabled = true;
    try {
      const result = await act(values);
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
}
