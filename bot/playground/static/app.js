// The frame of the page: the top bar, the sidebar, and drawing it all again when something changes.

import { avatar, mainPane, threadPane } from "./conversation.js";
import { closer, dialogs } from "./dialogs.js";
import { h, patch } from "./dom.js";
import { act, busy, go, notify, place, redraw, start, ui } from "./store.js";
import { moment, relative } from "./time.js";

const SKIPS = { "5 minutes": 300, "1 hour": 3600, "1 day": 86400 };
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const theme = () => localStorage.theme ?? (system.matches ? "dark" : "light");

function skipper() {
  const { now, timer } = ui.scene;
  const by = ([label, seconds]) => h("button", { onclick: () => act("skip", { seconds }) }, label);
  const next = timer ? `${timer[1]}, ${relative(timer[0])}` : "No timer is waiting";
  const title = timer && `${timer[1]}: ${moment(timer[0])}`;
  return h(
    "div.skip",
    { role: "group", "aria-label": "Skip ahead" },
    h("time", {}, moment(now)),
    h("span.label", {}, "Skip ahead"),
    Object.entries(SKIPS).map(by),
    h(
      "button.next",
      { disabled: !timer, title, onclick: () => act("skip") },
      timer && h("strong", {}, "Next timer: "),
      next,
    ),
  );
}

function topBar() {
  const option = ([id, { name, note, playable }]) =>
    playable ? [h("option", { value: id, "data-name": name }, note ? `${name} (${note})` : name)] : [];
  const onchange = ({ target }) => go({ user: target.value });
  return h(
    "header.top",
    {},
    skipper(),
    h(
      "div.person",
      {},
      h("label.label", { for: "person" }, "You are"),
      avatar(ui.scene.user),
      h("select", { id: "person", onchange }, Object.entries(ui.scene.people).flatMap(option)),
    ),
  );
}

function sidebar() {
  const { channels, user, dm, bot, people, connected } = ui.scene;
  const item = (id, home, icon, label) => {
    const current = id === ui.scene.channel && home === place.home;
    const unread = !home && !current && channels[id].latest > (ui.seen[user + id] ?? "");
    const onclick = () => go({ channel: id, thread: "", home, limit: 100 });
    const attributes = {
      "data-place": home ? "home" : id,
      "aria-current": current && "page",
      class: unread && "unread",
    };
    return h("button.item", { ...attributes, onclick }, icon, label);
  };
  const sign = (text) => h("span.sign", { "aria-hidden": "true" }, text);
  const other = theme() === "dark" ? "light" : "dark";
  const switchTheme = () => {
    localStorage.theme = other;
    redraw();
  };
  const link = !ui.online ? "Reconnecting…" : connected ? "Bot connected" : "Bot not connected";
  return h(
    "nav",
    {},
    h("div.brand", {}, "Handrail ", h("span", {}, "playground")),
    h("h2", {}, "Channels"),
    Object.entries(channels).map(([id, channel]) => !channel.dm && item(id, false, sign("#"), channel.name)),
    h("h2", {}, "Apps"),
    item(dm, false, avatar(bot), people[bot].name),
    item(dm, true, sign("⌂"), "App Home"),
    h(
      "footer",
      {},
      h("span.link", { class: ui.online && connected && "up" }, link),
      h("button", { onclick: switchTheme }, other === "dark" ? "Dark theme" : "Light theme"),
    ),
  );
}

function page() {
  const { banner, thread, modal } = ui.scene;
  return [
    h(
      "div.app",
      { inert: Boolean(modal || ui.confirming) },
      sidebar(),
      topBar(),
      h(
        "div.work",
        {},
        banner && h("p.banner", { role: "note" }, banner),
        h("div.panes", {}, mainPane(), thread && threadPane()),
      ),
    ),
    ...dialogs(),
    h(
      "div",
      {},
      ui.notice &&
        h(
          "div.notice",
          { role: "alert" },
          ui.notice,
          closer("Dismiss notice", () => notify("")),
        ),
    ),
  ];
}

function draw() {
  root.dataset.theme = theme();
  document.body.setAttribute("aria-busy", String(busy()));
  if (!ui.scene) return;
  const feeds = () => [...document.querySelectorAll(".feed")];
  const scrolledUp = feeds().filter((feed) => feed.scrollHeight - feed.scrollTop - feed.clientHeight > 40);
  patch(document.body, page());
  for (const feed of feeds()) if (!scrolledUp.includes(feed)) feed.scrollTop = feed.scrollHeight;
  const person = document.getElementById("person");
  if (person.value !== place.user) person.value = place.user;
  const dialog = [...document.querySelectorAll(".dialog")].at(-1);
  if (dialog && !dialog.contains(document.activeElement))
    (dialog.querySelector("input, textarea, select") ?? dialog).focus();
}

system.onchange = draw;
start(draw);
