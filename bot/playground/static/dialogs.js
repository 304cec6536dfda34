// Modals, and the question that a button asks before it acts.

import { blocks, entered, paint } from "./blocks.js";
import { h } from "./dom.js";
import { act, redraw, ui } from "./store.js";

function frame({ key, title, body, close, submit, style, onclose, onsubmit }) {
  const submitted = (event) => {
    event.preventDefault();
    if (submit && !ui.pending) onsubmit(event.target);
  };
  return h(
    "div.overlay",
    { "data-key": key, onkeydown: (event) => event.key === "Escape" && onclose() },
    h(
      "form.dialog",
      { role: "dialog", "aria-modal": "true", "aria-label": title.text, tabindex: -1, onsubmit: submitted },
      h("header", {}, h("h2", {}, paint(title)), closer("Dismiss", onclose)),
      h("div.body", {}, body),
      h(
        "footer",
        {},
        h("button.button", { type: "button", onclick: onclose }, paint(close) || (submit ? "Cancel" : "Close")),
        submit && h("button.button", { class: style ?? "primary" }, paint(submit)),
      ),
    ),
  );
}

function modal(view) {
  const problem = ui.refused.view === view.id && ui.refused.errors[""];
  return frame({
    ...view,
    key: view.id,
    body: [problem && h("div.error", { role: "alert" }, problem), blocks(view.blocks, view.id)],
    onclose: () => act("dismiss"),
    async onsubmit(form) {
      const { result } = await act("submit", { view: view.id, values: entered(form, view) });
      ui.refused = { view: view.id, errors: result ?? {} };
      redraw();
      form.querySelector("[aria-invalid]")?.focus();
    },
  });
}

function confirmation({ title, text, confirm, deny, style, press }) {
  const onclose = () => {
    ui.confirming = null;
    redraw();
  };
  const onsubmit = () => {
    ui.confirming = null;
    press();
  };
  return frame({ key: "confirm", title, body: paint(text), close: deny, submit: confirm, style, onclose, onsubmit });
}

export const closer = (label, onclick) => h("button.icon", { type: "button", "aria-label": label, onclick }, "×");

export function dialogs() {
  return [
    h("div", { inert: Boolean(ui.confirming) }, ui.scene.modal && modal(ui.scene.modal)),
    h("div", {}, ui.confirming && confirmation(ui.confirming)),
  ];
}
