// What is in flight, what is next, and what needs someone's attention.

import { h } from "./dom.js";
import { age, agentOf, chip, command, linkTo, mark, nameOf, section, standing, writer } from "./parts.js";

/** @param {Summary} source @param {Flight} flight @param {boolean} namesSource */
export function flightCard(source, flight, namesSource) {
  const who = flight.who || (!namesSource && agentOf(source));
  const facts = [
    namesSource && h("span", { class: "of" }, nameOf(source)),
    flight.activeForm && h("span", {}, flight.text),
    who && h("span", { class: "who" }, who),
    flight.workTree && h("span", {}, `in ${flight.workTree}`),
    age(flight.since, "for %"),
  ];
  return h("a", { key: (namesSource ? source.key : "") + flight.text, class: "card flight stop", href: linkTo(source.key, flight.address) },
    mark("active"),
    h("span", { class: "address" }, flight.address),
    h("span", { class: "body" }, h("strong", {}, flight.activeForm || flight.text), h("span", { class: "facts" }, facts)));
}

/** @param {Summary} source @param {Box} next */
export function nextCard(source, next) {
  return h("a", { key: "next", class: "card next stop", href: linkTo(source.key, next.address) },
    mark("open"),
    h("span", { class: "address" }, next.address),
    h("span", { class: "body" }, h("span", {}, next.text, " ", standing(next))));
}

/** @param {Remedy[]} remedies */
function remedyList(remedies = []) {
  return remedies.length > 0 && h("ul", { class: "remedies" }, remedies.map((r) => h("li", {}, h("span", {}, r.when), command(r.command))));
}

/** @param {Entry} wait */
function waitCard(wait) {
  return h("div", { key: wait.id, class: "card attention" },
    h("p", {}, h("code", {}, wait.marker), ` of ${writer(wait.by)} waits: ${wait.reason ?? ""} `, age(wait.time)),
    remedyList(wait.remedies));
}

/** @param {Summary} source @param {Difference} difference @param {boolean} namesSource */
function differenceCard(source, { address, message, remedies }, namesSource) {
  const place = [namesSource && nameOf(source), address].filter(Boolean).join(":");
  return h("div", { key: source.key + message, class: "card attention" },
    h("p", {}, place && h("a", { class: "address", href: linkTo(source.key, address) }, place), " ", message),
    remedyList(remedies));
}

/** @param {Warning} warning @param {string} tone */
export function warningCard({ file, line, message, hint }, tone = "") {
  return h("div", { class: `card warning ${tone}` },
    h("p", {}, file && h("code", {}, line ? `${file}:${line}` : file), " ", message),
    hint && h("p", { class: "hint" }, hint));
}

/** @param {Overview} overview @param {Summary} source */
export function waitsOn(overview, source) {
  return overview.waits.filter((wait) => source.kind === "plan"
    ? wait.plan === source.id || wait.remedies?.some((remedy) => remedy.plan === source.id)
    : wait.by.id === source.id);
}

/** @param {number} total */
export function attentionChip(total) {
  return total > 0 && chip("amber", h("span", { title: "needs attention" }, String(total)));
}

const maxCards = 4;

/**
 * attention folds a crowd of cards, so that the items stay in view.
 * @param {State} state @param {Actions} actions @param {Entry[]} waits @param {Summary[]} sources
 */
export function attention(state, actions, waits, sources) {
  const cards = [...waits.map(waitCard), ...sources.flatMap((s) => (s.differences ?? []).map((d) => differenceCard(s, d, !state.key)))];
  return cards.length > 0 && section("Needs attention", few(state, actions, "attention", cards, maxCards));
}

/** few shows the first of many, and a button for the rest. @param {State} state @param {Actions} actions @param {string} name @param {Tree[]} all @param {number} limit */
export function few(state, actions, name, all, limit) {
  const isOpen = state.open.has(name);
  if (all.length <= limit + 1) return all;
  return [
    isOpen ? all : all.slice(0, limit),
    h("button", { class: "more", "aria-expanded": String(isOpen), onclick: () => actions.toggleGroup(name) }, isOpen ? "Show fewer" : `Show ${all.length - limit} more`),
  ];
}
