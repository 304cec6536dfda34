// The page's state, and its link to the playground.

export const ui = {
  scene: null,
  online: false,
  pending: 0,
  notice: "",
  /** A message just sent, whose thread opens once it is answered. */
  awaiting: null,
  /** A button's question, while it is being asked. */
  confirming: null,
  /** What the last submission of a modal was refused for. */
  refused: { view: "", errors: {} },
  seen: {},
};

export const place = { serial: 0, user: sessionStorage.user ?? "", channel: "", thread: "", limit: 100, home: false };

let socket;
let draw;

export const redraw = () => draw();
export const busy = () => ui.pending > 0 || ui.scene?.serial !== place.serial;

function look() {
  place.serial += 1;
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(place));
  redraw();
}

export function go(change) {
  const before = { ...place };
  Object.assign(place, change);
  ui.awaiting = null;
  if (place.home && (!before.home || before.user !== place.user)) act("home");
  look();
}

export function notify(text) {
  ui.notice = text;
  redraw();
}

/** Does something as the current person. Gives `{result}`, or `{error}` after showing it. */
export async function act(verb, body = {}) {
  ui.pending += 1;
  notify("");
  const reply = await fetch(`/page/${verb}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ user: place.user, channel: place.channel, ...body }),
  })
    .then((response) => response.json())
    .catch(() => ({ error: "The playground did not answer. Is it still running?" }));
  ui.pending -= 1;
  ui.notice = reply.error ?? ui.notice;
  look();
  return reply;
}

/** Whether the message was posted. */
export async function say(message) {
  const { user, channel } = place;
  const { result, error } = await act("say", message);
  if (!message.thread && user === place.user && channel === place.channel) ui.awaiting = result;
  return !error;
}

function arrive(scene) {
  if (scene.serial !== place.serial) return;
  ui.scene = scene;
  ui.online = true;
  Object.assign(place, { user: scene.user, channel: scene.channel, thread: scene.thread?.ts ?? "" });
  sessionStorage.user = scene.user;
  const address = Object.entries({ channel: place.channel, thread: place.thread }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(address)}`;
  if (location.hash !== hash) history.replaceState(null, "", hash);
  if (!place.home) ui.seen[scene.user + scene.channel] = scene.channels[scene.channel].latest;
  const asked = scene.feed.messages.find((message) => message.ts === ui.awaiting);
  if (asked?.replies || asked?.working) go({ thread: asked.ts });
  else redraw();
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/page/live`);
  socket.onopen = look;
  socket.onmessage = (frame) => arrive(JSON.parse(frame.data));
  socket.onclose = () => {
    ui.online = false;
    redraw();
    setTimeout(connect, 1000);
  };
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  go({ channel: address.get("channel") ?? "", thread: address.get("thread") ?? "", home: false });
}

export function start(painter) {
  draw = painter;
  addEventListener("hashchange", followAddress);
  followAddress();
  connect();
}
