// One source: its progress, what is in flight and next, and its items.

import { attention, few, flightCard, nextCard, waitsOn, warningCard } from "./cards.js";
import { h, lazy } from "./dom.js";
import { age, bar, chip, command, copyButton, isQuiet, linkTo, mark, nameOf, section, standing, writer } from "./parts.js";

/** @param {State} state @param {Overview} overview @param {Summary} source @param {Actions} actions @returns {Child} */
export function sourcePage(state, overview, source, actions) {
  const warnings = overview.warnings.filter((w) => w.file === source.id);
  const rows = state.loaded?.key === source.key ? state.loaded.rows : undefined;
  return [
    h("header", {},
      h("h1", {}, nameOf(source), source.current && chip("", "current"), source.finished && chip("green", "finished")),
      h("p", { class: "facts" }, h("span", {}, source.kind === "plan" ? source.id : `${source.kind} ${source.id}`), age(source.at, "changed % ago")),
      h("div", { class: "progress" }, bar(source), h("span", {}, h("strong", {}, `${source.done}/${source.total}`), " done"))),
    state.missingStep && h("p", { class: "card attention missing" }, `The link names item ${state.missingStep}, which is not here. It may have been skipped, deleted or renumbered.`),
    isQuiet(source) && !source.finished && section("No recent activity", h("p", { class: "card" },
      "Its agent may have stopped. ", source.forget && ["To take it off the panel: ", command(source.forget)])),
    source.inFlight && section(isQuiet(source) ? "In flight when last seen" : "In flight", few(state, actions, "flights", source.inFlight.map((f) => flightCard(source, f, false)), 6)),
    source.next && section("Next", nextCard(source, source.next)),
    attention(state, actions, waitsOn(overview, source), [source]),
    warnings.length > 0 && section("Warnings", few(state, actions, "warnings", warnings.map((w) => warningCard(w)), 2)),
    !rows && state.connection !== "live" && h("p", { class: "hint items" }, "Its items will show when the server is back."),
    rows && h("div", { key: "items", class: "items", role: "list" }, rows.length ? itemList(state, source, rows, actions) : h("p", { class: "hint" }, "It has no items.")),
  ];
}

/** Headings are the items' siblings, so that an item keeps its element when it moves under another.
 * @param {State} state @param {Summary} source @param {Row[]} rows @param {Actions} actions */
function itemList(state, source, rows, actions) {
  const longest = rows.reduce((most, row) => Math.max(most, row.address.length), 0);
  const width = longest > 6 ? "wide" : longest > 3 ? "medium" : "narrow";
  return rows.map((row, at) => {
    const isOpen = state.open.has(row.rowID);
    const history = isOpen && state.histories.get(row.rowID);
    return [
      (at === 0 || row.heading !== rows[at - 1]?.heading) && heading(source, rows, at),
      lazy("div", row.rowID, [row, isOpen, history, width], () =>
        h("div", { class: `item ${row.state} ${width}${isOpen ? " opened" : ""}`, role: "listitem", "data-row": row.rowID },
          itemRow(source, row, isOpen, actions),
          row.substeps && h("ul", { class: "substeps" }, row.substeps.map(substep)),
          isOpen && itemDetails(source, row, history || undefined))),
    ];
  });
}

/** @param {Summary} source @param {Row[]} rows @param {number} first */
function heading(source, rows, first) {
  const html = rows[first]?.heading;
  const end = rows.findIndex((row, at) => at > first && row.heading !== html);
  const under = rows.slice(first, end < 0 ? undefined : end);
  if (under.length === 1 && html === under[0]?.text) return false;
  return h("h2", { key: html, class: "heading" },
    html ? h("span", { key: "html", html }) : h("span", {}, source.kind === "plan" ? "Steps" : "Tasks"),
    h("span", { class: "count" }, `${under.filter((row) => row.state === "done").length}/${under.length}`));
}

/** @param {Summary} source @param {Row} row @param {boolean} isOpen @param {Actions} actions */
function itemRow(source, row, isOpen, actions) {
  /** @param {MouseEvent} event */
  const onclick = ({ target }) => {
    if (!(target instanceof Element && target.closest("a")) && getSelection()?.type !== "Range") actions.toggleRow(row);
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.target === event.currentTarget && (event.key === "Enter" || event.key === " ")) {
      event.preventDefault();
      actions.toggleRow(row);
    }
  };
  const { claim, substeps } = row;
  return h("div", { class: "row stop", role: "button", tabindex: 0, "aria-expanded": String(isOpen), onclick, onkeydown },
    mark(row.inFlight && row.state !== "done" ? "active" : row.state),
    h("span", { class: "address" }, row.address),
    h("span", { class: "text", html: row.text }),
    h("span", { class: "chips" },
      standing(row),
      row.blockers && chip("amber", "blocked by", row.blockers.map((address, at) => [at ? ", " : " ", h("a", { href: linkTo(source.key, address) }, address)])),
      row.differs && chip("amber", "todo differs"),
      claim?.finished ? chip("green", `finished in ${claim.workTree}`) : row.who && row.state !== "done" && chip("blue", row.who),
      row.notes && chip("", "notes"),
      substeps && h("span", { class: "count" }, `${substeps.filter((sub) => sub.state === "done").length}/${substeps.length}`)));
}

/** @param {Box} sub */
function substep(sub) {
  return h("li", { class: `${sub.state} depth-${Math.min(sub.depth ?? 1, 4)}` },
    mark(sub.state), h("span", { class: "address" }, sub.address), h("span", { class: "text", html: sub.text }), standing(sub));
}

/** @param {Summary} source @param {Row} row @param {Entry[] | undefined} history */
function itemDetails(source, row, history) {
  const { claim } = row;
  const place = row.line && `${source.id}:${row.line}`;
  return h("div", { key: "details", class: "details" },
    row.details && h("div", { key: "markdown", class: "markdown", html: row.details }),
    row.notes && [h("h3", { class: "label" }, "Notes"), h("div", { key: "notes", class: "markdown", html: row.notes })],
    history && history.length > 0 && [h("h3", { class: "label" }, "History"), h("ol", { class: "history" }, history.map(historyEntry))],
    h("p", { class: "facts" },
      place ? h("code", {}, place) : false,
      row.todo && h("span", {}, `todo ${row.todo}`),
      claim?.since && h("span", {}, `claimed by ${row.who} `, age(claim.since), claim.workTree && ` in ${claim.workTree}`),
      copyButton("Copy link", () => new URL(linkTo(source.key, row.address), location.href).href)));
}

/** @param {Entry} entry */
function historyEntry(entry) {
  const tone = { ticked: "green", waiting: "amber" }[entry.action] ?? "";
  return h("li", { key: entry.id },
    chip(tone, entry.action),
    h("span", {}, entry.address && `${entry.address} `, entry.marker ? [h("code", {}, entry.marker), " in "] : "by ", writer(entry.by), entry.reason && `: ${entry.reason}`),
    age(entry.time));
}
