// The box in which a person writes, with its list of names and its attachments.

import { h } from "./dom.js";
import { notify, redraw, say, ui } from "./store.js";

const ATTACHMENT_LIMIT = 20 * 1024 * 1024;
const drafts = {};

function names() {
  const { people, groups, channels } = ui.scene;
  return [
    ...Object.values(people).map((person) => [`@${person.handle}`, person.name]),
    ...Object.values(groups).map((handle) => [`@${handle}`, "Group"]),
    ...Object.values(channels).flatMap((channel) => (channel.dm ? [] : [[`#${channel.name}`, "Channel"]])),
  ];
}

function encode(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve([file.name, file.type || "application/octet-stream", reader.result.split(",")[1] ?? ""]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Writes to the current channel, or with `thread` to that thread. */
export function composer(label, placeholder, thread = null) {
  const key = `${ui.scene.channel}/${thread}`;
  const draft = (drafts[key] ??= { text: "", files: [], typed: "", chosen: 0 });
  const matches = draft.typed
    ? names()
        .filter(([name]) => name.startsWith(draft.typed.toLowerCase()))
        .slice(0, 6)
    : [];
  const box = () => document.getElementById(key);
  const change = (changes) => {
    Object.assign(draft, changes);
    if (box() && box().value !== draft.text) box().value = draft.text;
    redraw();
  };

  function insert(name) {
    const { selectionStart: caret, value } = box();
    const gap = !draft.typed && /\S/.test(value[caret - 1] ?? "") ? " " : "";
    box().setRangeText(`${gap}${name} `, caret - draft.typed.length, caret, "end");
    box().focus();
    change({ text: box().value, typed: "" });
  }

  function oninput({ target: { value, selectionStart } }) {
    change({
      text: value,
      typed: value.slice(0, selectionStart).match(/(?:^|\s)([@#][\w-]{0,80})$/)?.[1] ?? "",
      chosen: 0,
    });
  }

  function onkeydown(event) {
    if (event.isComposing || event.shiftKey) return;
    if (["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) change({ typed: "" });
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (matches.length && step !== undefined) change({ chosen: (draft.chosen + step) % matches.length });
    else if (matches.length && ["Enter", "Tab"].includes(event.key)) insert(matches[draft.chosen][0]);
    else if (event.key === "Enter") event.target.form.requestSubmit();
    else return;
    event.preventDefault();
  }

  function attach({ target }) {
    const files = [...draft.files, ...target.files];
    target.value = "";
    if (files.length > 10 || files.reduce((sum, file) => sum + file.size, 0) > ATTACHMENT_LIMIT) {
      notify("A message takes up to 10 files, of 20 MiB in all.");
    } else change({ files });
  }

  async function onsubmit(event) {
    event.preventDefault();
    const { text, files } = draft;
    if (!text.trim() && !files.length) return;
    ui.pending += 1;
    change({ text: "", files: [], typed: "" });
    const encoded = await Promise.all(files.map(encode)).catch((error) =>
      notify(`A file cannot be read: ${error.message}`),
    );
    ui.pending -= 1;
    if (!encoded || !(await say({ text: text.trim(), thread, files: encoded })))
      change({ text: draft.text || text, files });
  }

  const match = ([name, note], position) =>
    h(
      "div",
      {
        role: "option",
        "aria-selected": String(position === draft.chosen),
        onmousedown(event) {
          event.preventDefault();
          insert(name);
        },
      },
      h("strong", {}, name),
      h("span.muted", {}, note),
    );
  const attachment = (file) => {
    const onclick = () => change({ files: draft.files.filter((each) => each !== file) });
    return h("button.chip", { type: "button", "aria-label": `Remove ${file.name}`, onclick }, `${file.name} ×`);
  };
  const bot = `@${ui.scene.people[ui.scene.bot].handle}`;
  // Blur can fire in the middle of a redraw, which must not start another.
  const onblur = () => draft.typed && setTimeout(() => change({ typed: "" }));

  if (!ui.scene.channels[ui.scene.channel].writable) {
    return h("p.closed.muted", {}, "You cannot post here: the channel is archived, or you have not joined it.");
  }
  return h(
    "form.composer",
    { "data-key": key, onsubmit },
    matches.length > 0 && h("div.matches", { role: "listbox", "aria-label": "Names" }, matches.map(match)),
    h("textarea", { id: key, rows: 1, "aria-label": label, placeholder, oninput, onkeydown, onblur }, draft.text),
    h(
      "div.row",
      {},
      h("label.tool", {}, "Attach", h("input.unseen", { type: "file", multiple: true, onchange: attach })),
      h("button.tool", { type: "button", title: "Mention the bot", onclick: () => insert(bot) }, bot),
      h("span.row.grow", {}, draft.files.map(attachment)),
      h("button.button.primary", { disabled: !draft.text.trim() && !draft.files.length }, "Send"),
    ),
  );
}
