// Paints Block Kit. `on` names the message or view that holds the blocks, and the block being painted.

import { h } from "./dom.js";
import { emojify } from "./emoji.js";
import { act, go, redraw, ui } from "./store.js";
import { date } from "./time.js";

const STYLES = { code: "code", bold: "strong", italic: "em", strike: "s", underline: "u", highlight: "mark" };
const TASKS = { pending: "Waiting", in_progress: "Working", complete: "Done", error: "Failed" };

function address(url) {
  try {
    const parsed = new URL(url);
    return ["http:", "https:", "mailto:"].includes(parsed.protocol) ? parsed : null;
  } catch {
    return null;
  }
}

function link(url, label) {
  const to = address(url);
  if (!to) return h("span", {}, label);
  const target = to.origin !== location.origin && "_blank";
  return h("a", { href: to.href, title: to.href, target, rel: "noopener noreferrer" }, label);
}

const mention = (text, mine) => h("span.mention", { class: mine && "mine" }, text);
const inside = (selector) => (node, on) => h(selector, {}, paint(node.elements, on));
const scrolling = (table) => h("div.table", {}, table);

function button(node, on) {
  const press = () => {
    if (address(node.url)) open(node.url, "_blank", "noopener,noreferrer");
    act("click", { on: on.id, block_id: on.block, action_id: node.action_id });
  };
  const ask = () => {
    ui.confirming = { ...node.confirm, press };
    redraw();
  };
  // Keyed, so that focus never passes from a button to another that takes its place.
  const key = `${node.action_id}/${node.value}`;
  const attributes = { "data-key": key, type: "button", class: node.style, title: node.accessibility_label };
  return h("button.button", { ...attributes, onclick: node.confirm ? ask : press }, paint(node.text));
}

function channel({ channel_id: id }) {
  const known = ui.scene.channels[id];
  if (!known) return mention("private channel");
  return h(
    "button.mention",
    { type: "button", onclick: () => go({ channel: id, thread: "", home: false }) },
    `#${known.name}`,
  );
}

function list(node) {
  const items = node.elements.map((item) => h("li", {}, paint(item.elements)));
  const painted = h(node.style === "ordered" ? "ol" : "ul", { start: (node.offset ?? 0) + 1 }, items);
  return Array.from({ length: node.indent ?? 0 }).reduce((inner) => h("div.indent", {}, inner), painted);
}

function table({ rows, column_settings: columns = [] }) {
  const row = (cells, number) =>
    h(
      "tr",
      {},
      cells.map((cell, at) => h(number ? "td" : "th", { "data-align": columns[at]?.align }, paint(cell))),
    );
  return scrolling(h("table", {}, rows.map(row)));
}

function element(node) {
  const painted = h(node.tag, { start: node.start, "data-align": node.align }, paint(node.elements));
  return node.tag === "table" ? scrolling(painted) : painted;
}

function task(node) {
  return h(
    "div.task",
    { "data-status": node.status },
    h("span.state", { role: "img", "aria-label": TASKS[node.status] }),
    h("div", {}, node.title, h("div.context", {}, paint(node.details)), h("div.context", {}, paint(node.output))),
  );
}

function control(node, shared) {
  const placeholder = node.placeholder?.text;
  const chosen = (option) =>
    [node.initial_option, ...(node.initial_options ?? [])].some((each) => each?.value === option.value);
  if (node.type === "static_select") {
    const options = node.options.map((each) =>
      h("option", { value: each.value, selected: chosen(each) }, each.text.text),
    );
    return h("select", shared, h("option", { value: "" }, placeholder ?? "Select an item"), options);
  }
  if (node.options) {
    const type = node.type === "checkboxes" ? "checkbox" : "radio";
    const option = (each) =>
      h(
        "label.option",
        {},
        h("input", { type, name: shared.name, value: each.value, checked: chosen(each) }),
        h("div", {}, paint(each.text), h("div.context", {}, paint(each.description))),
      );
    return h("div", { role: "group", "aria-label": shared["aria-label"] }, node.options.map(option));
  }
  if (node.multiline) return h("textarea", { ...shared, placeholder, rows: 4 }, node.initial_value);
  const inputmode = node.type === "number_input" && "decimal";
  return h("input", { ...shared, placeholder, inputmode, value: node.initial_value, autocomplete: "off" });
}

function input(node, on) {
  const error = ui.refused.view === on.id && Object.hasOwn(ui.refused.errors, on.block) && ui.refused.errors[on.block];
  const id = `${on.id}/${on.block}`;
  const shared = { id, name: `block:${on.block}`, "aria-label": node.label.text, "aria-invalid": error && "true" };
  return h(
    "div.field",
    { "data-key": `${on.block}/${node.element.action_id}` },
    h("label", { for: id }, paint(node.label), node.optional && h("span.muted", {}, " (optional)")),
    control(node.element, shared),
    error && h("div.error", { role: "alert" }, error),
    node.hint && h("div.context", {}, paint(node.hint)),
  );
}

/** What is entered in a view's inputs, by block id. */
export function entered(form, view) {
  const data = new FormData(form);
  const read = ({ block_id: id, element }) => {
    const values = data.getAll(`block:${id}`).filter(Boolean);
    if (!element.options) return [id, values[0] ?? null];
    const options = values.map((value) => ({ value }));
    return [id, element.type === "checkboxes" ? options : (options[0] ?? null)];
  };
  return Object.fromEntries(view.blocks.filter((block) => block.type === "input").map(read));
}

const PAINTERS = {
  text: (node) => node.text,
  raw_text: (node) => node.text,
  plain_text: (node) => h("span.plain", {}, node.emoji === false ? node.text : emojify(node.text)),
  emoji: (node) => emojify(`:${node.name}:`),
  link: (node) => link(node.url, node.elements?.length ? paint(node.elements) : node.text || node.url),
  date: (node) => link(node.url, date(node)),
  user: ({ user_id: id }) => mention(`@${ui.scene.people[id]?.name ?? id}`, id === ui.scene.user),
  usergroup: ({ usergroup_id: id }) => mention(`@${ui.scene.groups[id] ?? id}`),
  broadcast: (node) => mention(`@${node.range}`, true),
  channel,
  mrkdwn: inside("div.rich"),
  markdown: inside("div.markdown"),
  element,
  rich_text: inside("div.rich"),
  rich_text_section: inside("div"),
  rich_text_quote: inside("blockquote"),
  rich_text_preformatted: inside("pre"),
  rich_text_list: list,
  header: (node) => h("h3", {}, paint(node.text)),
  divider: () => h("hr"),
  context: inside("div.context.row"),
  actions: inside("div.actions.row"),
  context_actions: () => h("div.context", {}, "Feedback buttons are not shown in the playground."),
  section: (node, on) =>
    h(
      "div.section",
      {},
      h("div", {}, paint(node.text), node.fields && h("div.fields", {}, paint(node.fields))),
      paint(node.accessory, on),
    ),
  // The page loads nothing from elsewhere, so an image is a link to it.
  image: (node) => h("span.chip", {}, link(node.image_url, `Image: ${node.title?.text ?? node.alt_text}`)),
  plan: (node) => h("div.plan", {}, h("strong", {}, node.title), (node.tasks ?? []).map(task)),
  task_card: task,
  button,
  table,
  input,
};

export function paint(node, on) {
  if (!node) return "";
  if (Array.isArray(node)) return node.map((each) => paint(each, on));
  const styled = (inner, [style, tag]) => (node.style?.[style] === true ? h(tag, {}, inner) : inner);
  return Object.entries(STYLES).reduce(styled, PAINTERS[node.type](node, on));
}

export const blocks = (all, id) =>
  h(
    "div.blocks",
    {},
    all.map((block) => paint(block, { id, block: block.block_id })),
  );
