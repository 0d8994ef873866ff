// The small pieces that several views show.

import { h } from "./dom.js";

/** @param {string} key @param {string} [step] */
export function linkTo(key, step) {
  if (!key) return "#overview";
  const query = new URLSearchParams(step ? { source: key, step } : { source: key });
  return "#" + query.toString().replaceAll("%2F", "/").replaceAll("%3A", ":");
}

/** @type {Record<string, string>} */
const agents = { claude: "Claude Code", codex: "Codex", gemini: "Gemini CLI", opencode: "OpenCode" };

/** @param {Summary} source */
export function agentOf({ agent }) {
  return agent && (agents[agent] ?? agent);
}

/** nameOf shortens the random id of a session. @param {Summary} source */
export function nameOf(source) {
  const id = /^[0-9a-f]{8}-[0-9a-f-]{27}$/.test(source.name) ? "…" + source.name.slice(-6) : source.name;
  return source.kind === "session" ? `${agentOf(source) ?? "session"} ${id}` : id;
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} when @param {string} pattern */
function ageText(when, pattern) {
  const minutes = Math.max(0, Date.now() - Date.parse(when)) / 60_000;
  if (minutes < 1) return pattern.replace("% ago", "just now").replace("%", "under a minute");
  const [count, unit] = minutes < 60 ? [minutes, "m"] : minutes < 48 * 60 ? [minutes / 60, "h"] : [minutes / 1440, "d"];
  return pattern.replace("%", Math.floor(count) + unit);
}

// toLocaleString would make one of these at each call.
const fullTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** age shows the time since a moment, in place of the pattern's "%". @param {string | undefined} when */
export function age(when, pattern = "% ago") {
  return when && h("time", { datetime: when, "data-pattern": pattern, title: fullTime.format(new Date(when)) }, ageText(when, pattern));
}

export function refreshAges() {
  for (const time of document.querySelectorAll("time")) {
    const text = ageText(time.dateTime, time.dataset.pattern ?? "");
    if (time.firstChild && time.firstChild.nodeValue !== text) time.firstChild.nodeValue = text;
  }
}

/** @param {{done: number, total: number}} source */
export function bar({ done, total }) {
  return h("progress", { max: total || 1, value: done, "aria-label": `${done} of ${total} done` });
}

/** @param {{done: number, total: number}} source */
export function count({ done, total }) {
  return h("span", { class: "count" }, `${done}/${total}`);
}

/** @param {string} state */
export function mark(state) {
  return h("span", { class: `mark ${state}`, role: "img", "aria-label": state === "active" ? "in flight" : state });
}

/** @param {string} tone @param {...Child} children */
export function chip(tone, ...children) {
  return h("span", { class: `chip ${tone}` }, children);
}

/** @param {Box} box */
export function standing(box) {
  return (box.optional && chip("", "optional")) || (box.criterion && chip("", "criterion"));
}

/** copyButton shows for a moment that it has worked. @param {string} label @param {() => string} text */
export function copyButton(label, text) {
  /** @param {MouseEvent} event */
  const onclick = async ({ currentTarget }) => {
    const button = /** @type {HTMLElement} */ (currentTarget);
    await navigator.clipboard.writeText(text());
    button.classList.add("copied");
    setTimeout(() => button.classList.remove("copied"), 1200);
  };
  return h("button", { class: "copy", onclick }, label);
}

/** @param {string} text */
export function command(text) {
  return h("span", { class: "command" }, h("code", {}, text), copyButton("Copy", () => text));
}

/** @param {Entry["by"]} by */
export function writer(by) {
  if (by.kind === "command") return `todosync ${by.id}`;
  return `${by.kind} ${by.kind === "commit" ? by.id.slice(0, 7) : by.id}`;
}

/** @param {string} title @param {...Child} children */
export function section(title, ...children) {
  return h("section", { key: title }, h("h2", { class: "label" }, title), children);
}

/** isQuiet is true for a session or a list that nobody has used for six hours, since no agent says that it has given a task up.
 * @param {Summary} source */
export function isQuiet({ kind, at }) {
  return kind !== "plan" && at !== undefined && Date.now() - Date.parse(at) > 6 * 3_600_000;
}

/** @param {Summary} source */
export function flightsOf(source) {
  return isQuiet(source) ? [] : source.inFlight ?? [];
}

/** @param {Summary[]} sources */
export function byActivity(sources) {
  return sources
    .map((source) => ({ source, rank: source.current ? 2 : flightsOf(source).length ? 1 : 0, minute: Math.floor(Date.parse(source.at ?? "1970") / 60_000) }))
    .sort((a, b) => b.rank - a.rank || b.minute - a.minute)
    .map(({ source }) => source);
}
