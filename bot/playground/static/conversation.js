// The panes: a channel or App Home, and the thread beside it.

import { blocks } from "./blocks.js";
import { composer } from "./composer.js";
import { closer } from "./dialogs.js";
import { h } from "./dom.js";
import { emojify } from "./emoji.js";
import { act, go, place, redraw, say, ui } from "./store.js";
import { day, moment, time } from "./time.js";

const name = (user) => ui.scene.people[user]?.name ?? user;
const count = (number, one, many) => `${number} ${number === 1 ? one : many}`;
const size = (bytes) => (bytes < 1024 ? `${bytes} B` : `${Math.round(bytes / 1024).toLocaleString("en")} KB`);
let suggesting = true;

export function avatar(user) {
  if (user === ui.scene.bot) return h("img.avatar", { src: "/static/icon.svg", alt: "" });
  const initials = name(user)
    .split(" ")
    .slice(0, 2)
    .map(([letter]) => letter)
    .join("");
  const tint = Object.keys(ui.scene.people).indexOf(user) % 6;
  return h("span.avatar", { "data-tint": tint, "data-initials": initials.toUpperCase(), "aria-hidden": "true" });
}

const working = () => h("span.working", {}, h("span.spinner"), `${name(ui.scene.bot)} is working…`);

function threadLink(message) {
  const onclick = () => go({ thread: message.ts });
  if (!message.replies && !message.working) return h("button.replies.hover", { onclick }, "Reply in thread");
  const label = message.replies > 0 && count(message.replies, "reply", "replies");
  return h("button.replies", { onclick }, message.repliers.map(avatar), label, message.working && working());
}

function entry(message, inThread) {
  const marks = [message.ephemeral && "ephemeral", !inThread && message.ts === place.thread && "open"];
  return h(
    "article.message",
    { "data-key": message.ts, class: marks.filter(Boolean).join(" ") },
    avatar(message.user),
    h(
      "div.grow",
      {},
      h(
        "div.byline",
        {},
        h("strong", {}, name(message.user)),
        message.app && h("span.badge", {}, "APP"),
        h("time", { title: moment(message.ts) }, time(message.ts)),
        message.ephemeral && h("span", {}, "· Only visible to you"),
      ),
      blocks(message.blocks, message.ts),
      message.streaming && h("span.cursor", { role: "img", "aria-label": "Still writing" }),
      h(
        "div.row",
        {},
        message.files.map((file) => h("span.chip", {}, file.name, h("span.muted", {}, size(file.size)))),
        message.reactions.map((emoji) => h("span.chip", { title: `:${emoji}:` }, emojify(`:${emoji}:`), " 1")),
      ),
      !inThread && !message.ephemeral && threadLink(message),
    ),
  );
}

function entries({ messages, more }, inThread) {
  let shown = inThread && day(ui.scene.thread.ts);
  const dated = (message) => {
    const [before, label] = [shown, (shown = day(message.ts))];
    return [label !== before && h("div.rule", {}, label), entry(message, inThread)];
  };
  const earlier = h(
    "button.button.earlier",
    { onclick: () => go({ limit: place.limit + 100 }) },
    "Show earlier messages",
  );
  return [more && earlier, messages.map(dated)];
}

function suggestions() {
  const offer = ({ text, user, channel }) => {
    const where = ui.scene.channels[channel];
    const onclick = () => {
      go({ user, channel, thread: "", home: false });
      say({ text });
    };
    const note = `${name(user)}, ${where && !where.dm ? `#${where.name}` : "in private"}`;
    return h(
      "button.suggestion",
      { onclick, "aria-label": text, title: text },
      h("span", {}, text),
      h("small", {}, note),
    );
  };
  const toggle = () => {
    suggesting = !suggesting;
    redraw();
  };
  return h(
    "div.suggestions",
    {},
    h("button.tool", { onclick: toggle, "aria-expanded": String(suggesting) }, "Try a message"),
    suggesting && h("div.row", {}, ui.scene.suggestions.map(offer)),
  );
}

function tabs() {
  const tab = (label, home) =>
    h(
      "button",
      { role: "tab", "aria-selected": String(place.home === home), onclick: () => go({ home, thread: "" }) },
      label,
    );
  return h("div.tabs", { role: "tablist" }, tab("Home", true), tab("Messages", false));
}

export function mainPane() {
  const { channel: id, channels, feed, home, bot, people } = ui.scene;
  const channel = channels[id];
  const title = channel.dm ? name(bot) : `#${channel.name}`;
  const aside = channel.dm ? tabs() : h("span.muted", {}, count(channel.members, "member", "members"));
  const header = h("header", {}, channel.dm && avatar(bot), h("h1", {}, title), aside);
  if (place.home && channel.dm) {
    const body = home.blocks.length
      ? blocks(home.blocks, home.id)
      : h("p.muted", {}, "Nothing has been published here.");
    return h("main.pane", {}, header, h("div.home", { "data-key": home.id }, body));
  }
  const hint = channel.dm
    ? "Only you and the bot see this conversation."
    : `Mention @${people[bot].handle} to ask the bot.`;
  const intro = h("div.intro", {}, h("h2", {}, title), h("p.muted", {}, `${hint} It answers in a thread.`));
  return h(
    "main.pane",
    {},
    header,
    h("div.feed", { "data-key": id, role: "log" }, !feed.more && intro, entries(feed, false)),
    ui.scene.suggestions.length > 0 && suggestions(),
    composer("Message", `Message ${title}`),
  );
}

export function threadPane() {
  const { thread } = ui.scene;
  const stop = h("button.button", { onclick: () => act("stop", { thread: thread.ts }) }, "Stop");
  return h(
    "aside.pane.thread",
    { "aria-label": "Thread" },
    h(
      "header",
      {},
      h("h2.grow", {}, "Thread"),
      closer("Close thread", () => go({ thread: "" })),
    ),
    h(
      "div.feed",
      { "data-key": thread.ts, role: "log" },
      thread.parent && entry(thread.parent, true),
      thread.parent?.replies > 0 && h("div.rule.start", {}, count(thread.parent.replies, "reply", "replies")),
      entries(thread, true),
    ),
    thread.status === "processing" && h("div.status", { role: "status" }, working(), stop),
    thread.status === "suspended" &&
      h("div.status.muted", { role: "status" }, `${name(ui.scene.bot)} is waiting for an answer.`),
    composer("Reply", "Reply…", thread.ts),
  );
}
