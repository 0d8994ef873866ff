// The list of sources.

import { attentionChip, waitsOn } from "./cards.js";
import { h, lazy } from "./dom.js";
import { age, bar, byActivity, chip, count, flightsOf, linkTo, mark, nameOf } from "./parts.js";

/** groupOf names the sidebar's group of a source. @param {Summary} source */
function groupOf(source) {
  if (source.finished && !source.current) return "Finished";
  if (source.stale) return "Unused for 30 days";
  return { plan: "Plans", session: "Sessions", list: "Lists" }[source.kind];
}

const fewPlans = 12;
const foldedGroups = ["Finished", "Unused for 30 days"];

/** @param {State} state @param {Overview} overview @param {Actions} actions @returns {Child} */
export function sidebar(state, overview, actions) {
  const words = state.query.toLowerCase().split(/\s+/);
  const sources = byActivity(overview.sources).filter((s) => words.every((word) => `${nameOf(s)} ${s.id}`.toLowerCase().includes(word)));
  const needs = overview.sources.reduce((sum, s) => sum + (s.differences?.length ?? 0), overview.waits.length);
  const flying = overview.sources.reduce((sum, s) => sum + flightsOf(s).length, 0);
  // Many plans would push the agents out of view.
  const hasManyPlans = overview.sources.filter((s) => groupOf(s) === "Plans").length > fewPlans;
  const groups = hasManyPlans ? ["Sessions", "Lists", "Plans"] : ["Plans", "Sessions", "Lists"];
  return [
    h("a", { class: "source overview", href: linkTo(""), "aria-current": !state.key && "page" },
      h("span", { class: "name" }, "Overview"), flying > 0 && chip("blue", `${flying} in flight`), attentionChip(needs)),
    [...groups, ...foldedGroups].map((name) => {
      const members = sources.filter((s) => groupOf(s) === name);
      const folds = foldedGroups.includes(name) && !state.query;
      const isOpen = !folds || state.open.has(name);
      const title = [name, h("span", { class: "count" }, String(members.length))];
      return members.length > 0 && h("section", { key: name },
        folds
          ? h("button", { class: "label fold", "aria-expanded": String(isOpen), onclick: () => actions.toggleGroup(name) }, title)
          : h("h2", { class: "label" }, title),
        members.filter((s) => isOpen || s.key === state.key).map((s) => sourceLink(s, s.key === state.key, waitsOn(overview, s).length)));
    }),
  ];
}

/** @param {Summary} source @param {boolean} isShown @param {number} waits */
function sourceLink(source, isShown, waits) {
  const flight = flightsOf(source)[0];
  return lazy("a", source.key, [source, isShown, waits, flight], () =>
    h("a", { class: source.finished ? "source finished" : "source", href: linkTo(source.key), title: source.id, "aria-current": isShown && "page" },
      h("span", { class: "line" },
        h("span", { class: "name" }, nameOf(source)),
        attentionChip(waits + (source.differences?.length ?? 0)), count(source)),
      h("span", { class: "line" }, bar(source), source.current && h("span", { class: "current" }, "current"), age(source.at)),
      flight && h("span", { class: "line doing" }, mark("active"), h("span", { class: "name" }, flight.activeForm || flight.text))));
}
