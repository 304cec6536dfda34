// The common emoji names. Any other stays as `:name:`.

const EMOJI = new Map(
  Object.entries({
    "+1": "👍", "-1": "👎", thumbsup: "👍", thumbsdown: "👎", wave: "👋", raised_hand: "✋", eyes: "👀", pray: "🙏",
    smile: "😄", slightly_smiling_face: "🙂", thinking_face: "🤔", robot_face: "🤖", tada: "🎉", heart: "❤️",
    white_check_mark: "✅", heavy_check_mark: "✔️", ballot_box_with_check: "☑️", x: "❌", warning: "⚠️",
    no_entry: "⛔", no_entry_sign: "🚫", octagonal_sign: "🛑", question: "❓", grey_question: "❔", exclamation: "❗",
    information_source: "ℹ️", rotating_light: "🚨", hourglass: "⌛", hourglass_flowing_sand: "⏳", alarm_clock: "⏰",
    stopwatch: "⏱️", calendar: "📆", bell: "🔔", lock: "🔒", unlock: "🔓", key: "🔑", gear: "⚙️", wrench: "🔧",
    mag: "🔍", memo: "📝", pencil2: "✏️", link: "🔗", bulb: "💡", rocket: "🚀", fire: "🔥", zap: "⚡", sparkles: "✨",
    moneybag: "💰", receipt: "🧾", bar_chart: "📊", speech_balloon: "💬", repeat: "🔁", arrows_counterclockwise: "🔄",
    arrow_right: "➡️", arrow_forward: "▶️", leftwards_arrow_with_hook: "↩️", double_vertical_bar: "⏸️",
    red_circle: "🔴", large_green_circle: "🟢", large_yellow_circle: "🟡", white_circle: "⚪", test_tube: "🧪",
  }),
);

export const emojify = (text) => text.replace(/:([\w+-]+):/g, (written, name) => EMOJI.get(name) ?? written);
