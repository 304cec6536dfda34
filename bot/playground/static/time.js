// Times as the current person reads them: in their zone, against the playground's clock.

import { ui } from "./store.js";

const DAY = 86400;
const UNITS = [
  ["day", DAY],
  ["hour", 3600],
  ["minute", 60],
];
const formats = new Map();

function format(seconds, options, locale = "en-US") {
  const settings = { ...options, timeZone: ui.scene.people[ui.scene.user].timezone };
  const key = locale + JSON.stringify(settings);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, settings));
  return formats.get(key).format(seconds * 1000);
}

const numeric = (seconds) => format(seconds, {}, "sv-SE");

function nearby(seconds) {
  const days = (Date.parse(numeric(seconds)) - Date.parse(numeric(ui.scene.now))) / 1000 / DAY;
  return ["Yesterday", "Today", "Tomorrow"][days + 1];
}

export const time = (seconds) => format(seconds, { timeStyle: "short" });
export const day = (seconds) => nearby(seconds) ?? format(seconds, { weekday: "long", month: "long", day: "numeric" });
export const moment = (seconds) =>
  `${format(seconds, { weekday: "short", month: "short", day: "numeric" })}, ${time(seconds)}`;

export function relative(seconds) {
  const gap = Math.floor(seconds / 60) * 60 - ui.scene.now;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(gap) >= size) ?? ["second", 1];
  return new Intl.RelativeTimeFormat("en", { numeric: gap ? "always" : "auto" }).format(Math.round(gap / size), unit);
}

const TOKENS = {
  date_num: numeric,
  date_slash: (seconds) => format(seconds, {}),
  date: (seconds) => format(seconds, { dateStyle: "long" }),
  date_short: (seconds) => format(seconds, { dateStyle: "medium" }),
  date_long: (seconds) => format(seconds, { dateStyle: "full" }),
  time,
  time_secs: (seconds) => format(seconds, { timeStyle: "medium" }),
  ago: relative,
};

/** A date element, or its fallback if it cannot be read. */
export function date({ timestamp, format: pattern, fallback }) {
  try {
    return pattern.replace(/\{(\w+?)(_pretty)?\}/g, (_, name, pretty, offset) => {
      if (!Object.hasOwn(TOKENS, name)) throw new RangeError(name);
      const near = pretty && nearby(timestamp);
      return near ? (offset ? near.toLowerCase() : near) : TOKENS[name](timestamp);
    });
  } catch {
    return fallback || String(timestamp);
  }
}
