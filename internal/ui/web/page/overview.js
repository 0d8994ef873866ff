// The pages that are about no one source: the overview, the results of a search, and the empty state.

import { attention, few, flightCard, warningCard } from "./cards.js";
import { h, lazy } from "./dom.js";
import { bar, byActivity, command, count, flightsOf, isQuiet, linkTo, mark, nameOf, plural, section } from "./parts.js";

/** @param {State} state @param {Overview} overview @param {Actions} actions @returns {Child} */
export function overviewPage(state, overview, actions) {
  const live = byActivity(overview.sources).filter((s) => !s.finished && !s.stale);
  const flights = live.flatMap((s) => flightsOf(s).map((flight) => flightCard(s, flight, true)));
  const finished = overview.sources.filter((s) => s.finished).length;
  /** @param {string} title @param {Summary[]} sources */
  const table = (title, sources) => sources.length > 0 && section(title, few(state, actions, `all ${title}`, sources.map(sourceRow), 25));
  return [
    h("header", {},
      h("h1", {}, "Overview"),
      h("p", { class: "facts" }, h("span", {}, `${live.length} unfinished`), finished > 0 && h("span", {}, `${finished} finished`))),
    section("In flight", flights.length
      ? few(state, actions, "flights", flights, 30)
      : h("p", { class: "hint" }, "Nothing right now. A step shows here when it is claimed, and a task when an agent starts it.")),
    attention(state, actions, overview.waits, overview.sources),
    table("Plans", live.filter((s) => s.kind === "plan")),
    table("Sessions and lists", live.filter((s) => s.kind !== "plan")),
    warningList(state, overview, actions),
  ];
}

/** @param {State} state @param {Overview} overview @param {Actions} actions */
function warningList(state, { warnings, notice }, actions) {
  const all = notice ? [{ message: notice }, ...warnings] : warnings;
  return all.length > 0 && section("Warnings", few(state, actions, "warnings", all.map((w) => warningCard(w)), 3));
}

/** @param {Summary} source */
function sourceRow(source) {
  return lazy("a", source.key, source, () =>
    h("a", { class: "summary stop", href: linkTo(source.key) },
      h("span", { class: "body" },
        h("strong", {}, nameOf(source)),
        source.next && h("span", { class: "hint" }, `Next: ${source.next.text}`)),
      bar(source), count(source)));
}

/** @param {State} state @param {Overview} overview @returns {Child} */
export function searchPage({ hits, query }, { sources }) {
  const names = new Map(sources.map((source) => [source.key, nameOf(source)]));
  const quiet = new Set(sources.filter(isQuiet).map((source) => source.key));
  return hits && [
    h("header", {},
      h("h1", {}, `“${query}”`),
      h("p", { class: "facts" }, plural(hits.hits.length + hits.more, "item"), hits.more > 0 && `; the first ${hits.hits.length} are shown`)),
    h("section", { key: "hits" }, hits.hits.map((hit) =>
      h("a", { key: hit.source + hit.address, class: `hit stop ${hit.state}${quiet.has(hit.source) ? " quiet" : ""}`, href: linkTo(hit.source, hit.address) },
        mark(hit.state), h("span", { class: "address" }, hit.address),
        h("span", { class: "found" },
          h("span", { class: "text" }, highlighted(hit.text, query)),
          hit.excerpt && h("span", { class: "hint" }, highlighted(hit.excerpt, query))),
        h("span", { class: "of" }, names.get(hit.source))))),
  ];
}

/** @param {string} text @param {string} query @returns {Child} */
function highlighted(text, query) {
  const words = query.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return text.split(new RegExp(`(${words.join("|")})`, "i")).map((part, at) => at % 2 ? h("mark", {}, part) : part);
}

/** @param {string} key @returns {Child} */
export function gonePage(key) {
  return h("header", {},
    h("h1", {}, key.slice(key.indexOf(":") + 1)),
    h("p", { class: "hint" }, "It is not in use here: it may have been moved, forgotten or left on another branch. It shows again if it comes back. ",
      h("a", { href: linkTo("") }, "See the overview.")));
}

/** @param {State} state @param {Overview} overview @param {Actions} actions @returns {Child} */
export function emptyPage(state, overview, actions) {
  const plans = overview.found.filter((plan) => !plan.finished);
  /** @param {string} words @param {string} line */
  const step = (words, line) => h("li", {}, h("span", {}, words), command(line));
  return [
    h("header", {}, h("h1", {}, "Nothing to show yet"), h("p", { class: "hint" }, "This page fills in as soon as a plan is in use, or an agent keeps a task list.")),
    plans.length > 0 && section("Choose a plan", few(state, actions, "found", plans.map((plan) =>
      h("div", { key: plan.id, class: "summary" }, h("span", { class: "body" }, h("strong", {}, plan.id)), count(plan), command(plan.command))), 12)),
    section(plans.length ? "Or" : "Get started", h("ul", { class: "remedies card" },
      step("Hook in git and your agents", "todosync init --all"),
      step("Mirror a Markdown checklist", "todosync mirror PLAN.md"),
      step("Give boxes to a plan that has none", "todosync mirror --add-boxes PLAN.md"))),
    warningList(state, { ...overview, notice: undefined }, actions),
  ];
}
