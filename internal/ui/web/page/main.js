// The page's state, and what changes it: the server, the address, and the search.

import { warningCard } from "./cards.js";
import { connect, get } from "./connection.js";
import { byID, draw, h } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { emptyPage, gonePage, overviewPage, searchPage } from "./overview.js";
import { byActivity, isQuiet, linkTo, nameOf, refreshAges } from "./parts.js";
import { forgetPlace, keepingPlace, rowElement } from "./place.js";
import { followRows } from "./rows.js";
import { sidebar } from "./sidebar.js";
import { sourcePage } from "./source.js";

/** @type {State} */
const state = { connection: "connecting", key: "", open: new Set(), histories: new Map(), query: "", missingStep: "" };
const search = /** @type {HTMLInputElement} */ (byID("search"));
/** The address of the step to open, once its source has come. */
let wantedStep = "";
/** The row that the page's address names. */
let linkedRowID = "";

/** @type {Actions} */
const actions = {
  toggleGroup(name) {
    if (!state.open.delete(name)) state.open.add(name);
    render();
  },
  toggleRow(row) {
    state.missingStep = "";
    actions.toggleGroup(row.rowID);
    linkedRowID = state.open.has(row.rowID) ? row.rowID : "";
    history.replaceState(null, "", linkTo(state.key, linkedRowID && row.address));
    loadHistories();
  },
};

const shownSource = () => state.overview?.sources.find((source) => source.key === state.key);

const troubles = {
  connecting: "", live: "",
  lost: "Disconnected. This is the last state that was seen; trying again… A server that restarts keeps its address only with --port.",
  refused: "Disconnected. The server has a new address: open the one that “todosync serve” has printed.",
};

function render() {
  const { overview } = state;
  document.body.dataset.connection = state.connection;
  draw(byID("connection"), troubles[state.connection]);
  if (!overview) return;
  const source = shownSource();
  byID("main").classList.toggle("quiet", source !== undefined && !state.query && isQuiet(source));
  document.title = source ? `${source.done}/${source.total} ${nameOf(source)} · ${overview.project}` : `${overview.project} · todosync`;
  draw(byID("project"), h("strong", {}, overview.project), overview.branch && h("span", {}, overview.branch));
  draw(byID("sources"), sidebar(state, overview, actions));
  keepingPlace(() => draw(byID("main"), overview.failure && warningCard(overview.failure, "failure"), page(overview, source)));
}

/** @param {Overview} overview @param {Summary | undefined} source @returns {Child} */
function page(overview, source) {
  if (state.query && state.hits) return searchPage(state, overview);
  if (source) return sourcePage(state, overview, source, actions);
  if (overview.sources.length === 0) return !overview.failure && emptyPage(state, overview, actions);
  return state.key ? gonePage(state.key) : overviewPage(state, overview, actions);
}

let isLoading = false;

/** loadSource asks for one answer at a time, so a stream of changes cannot starve it. */
async function loadSource() {
  const source = shownSource();
  if (isLoading || !source) return;
  const { key, revision } = source;
  if (state.loaded?.key !== key || state.loaded.revision !== revision) {
    isLoading = true;
    /** @type {{revision: string, items: Item[]} | undefined} */
    const answer = await get("source", { key });
    isLoading = false;
    if (answer && key === state.key) takeItems(key, answer.revision, answer.items);
    // An answer may be newer than the overview, which is then on its way and will ask again.
    if (key !== state.key || revision !== shownSource()?.revision) return loadSource();
    if (!answer) return;
  }
  revealWantedStep();
  loadHistories();
}

/** @param {string} key @param {string} revision @param {Item[]} items */
function takeItems(key, revision, items) {
  const known = state.loaded?.key === key ? state.loaded.known : [];
  const rows = followRows(known, items);
  state.loaded = { key, revision, rows, known: rows.length ? rows : known };
  const [before, now] = [known, rows].map((all) => all.find((row) => row.rowID === linkedRowID)?.address);
  if (rows.length > 0 && now !== before) history.replaceState(null, "", linkTo(key, now));
  render();
}

function revealWantedStep() {
  const isWanted = (/** @type {Box} */ box) => box.address.toLowerCase() === wantedStep.toLowerCase();
  const row = state.loaded?.rows.find(isWanted) ?? state.loaded?.rows.find((other) => other.substeps?.some(isWanted) || String(other.number) === wantedStep.replace(/^@(\d+)[.\d]*$/, "$1"));
  if (wantedStep && !row) {
    state.missingStep = wantedStep;
    render();
    scrollTo(0, 0);
  }
  wantedStep = "";
  if (!row) return;
  linkedRowID = row.rowID;
  state.open.add(row.rowID);
  render();
  const element = rowElement(row.rowID);
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "center" });
}

/** The journal's stamp and the step's number for which each row's history was loaded. @type {Map<string, string>} */
const historyStamps = new Map();

function loadHistories() {
  const { loaded, overview } = state;
  if (loaded?.key !== state.key || shownSource()?.kind !== "plan") return;
  for (const { rowID, number } of loaded.rows.filter((row) => state.open.has(row.rowID))) {
    const stamp = `${overview?.journal} ${number}`;
    if (historyStamps.get(rowID) === stamp) continue;
    historyStamps.set(rowID, stamp);
    void get("history", { key: loaded.key, step: String(number) }).then((/** @type {Entry[] | undefined} */ entries) => {
      if (historyStamps.get(rowID) !== stamp) return;
      if (entries) state.histories.set(rowID, entries);
      else historyStamps.delete(rowID);
      render();
    });
  }
}

let searches = 0;

/** loadHits drops an answer that a later search has overtaken. */
async function loadHits() {
  const own = ++searches;
  /** @type {Hits | undefined} */
  const hits = state.query ? await get("search", { q: state.query }) : undefined;
  if (own === searches) {
    state.hits = hits;
    render();
  }
}

/** openFirstHit asks again, since the hits that are shown may be those of fewer letters. */
async function openFirstHit() {
  const { query } = state;
  /** @type {Hits | undefined} */
  const found = await get("search", { q: query });
  const hit = found?.hits[0];
  if (!hit || query !== state.query) return;
  rememberSearch();
  history.pushState(null, "", linkTo(hit.source, hit.address));
  followAddress();
}

/** rememberSearch lets Back return to the hits. */
function rememberSearch() {
  history.replaceState({ query: state.query }, "");
}

function setSearch(query = "") {
  search.value = state.query = query;
  void loadHits();
}

function endSearch() {
  history.replaceState(null, "");
  setSearch();
}

function showMenu(/** @type {boolean} */ isShown) {
  byID("menu").setAttribute("aria-expanded", String(isShown));
}

function followAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const key = query.get("source") ?? "";
  const isAnother = key !== state.key;
  state.key = key;
  if (isAnother) formerIDs = [];
  wantedStep = query.get("step") ?? "";
  linkedRowID = state.missingStep = "";
  setSearch(history.state?.query);
  if (state.overview) followMove(state.overview);
  showMenu(false);
  render();
  if (isAnother) {
    forgetPlace();
    scrollTo(0, 0);
  }
  document.querySelector("#sources [aria-current]")?.scrollIntoView({ block: "nearest" });
  void loadSource();
}

/** The ids that the shown plan has had. The server knows a move only from the path that it last mirrored. @type {string[]} */
let formerIDs = [];

/** followMove keeps a plan on the page, with its open rows, when its file moves. @param {Overview} overview @param {Overview} [before] */
function followMove({ moved, sources }, before) {
  if (!state.key.startsWith("plan:") || shownSource()) return;
  const from = state.key.slice("plan:".length);
  const hasAppeared = (/** @type {string | undefined} */ id) =>
    sources.some(({ key }) => key === `plan:${id}`) && before?.sources.every(({ key }) => key !== `plan:${id}`);
  const id = formerIDs.flatMap((former) => [former, moved?.[former]]).find(hasAppeared) ?? moved?.[from];
  if (typeof id !== "string") return;
  formerIDs.push(from);
  if (state.loaded?.key === state.key) state.loaded.key = `plan:${id}`;
  state.key = `plan:${id}`;
  history.replaceState(null, "", linkTo(state.key, new URLSearchParams(location.hash.slice(1)).get("step") ?? ""));
}

/** @param {Overview} overview */
function takeOverview(overview) {
  const before = state.overview;
  Object.assign(state, { overview, connection: "live" });
  const first = byActivity(overview.sources).find((source) => !source.finished || source.current) ?? overview.sources[0];
  if (!location.hash && first) {
    history.replaceState(null, "", linkTo(first.key));
    state.key = first.key;
  }
  followMove(overview, before);
  render();
  void loadSource();
  if (state.query) void loadHits();
}

search.oninput = () => {
  state.query = search.value.trim();
  void loadHits();
};
byID("menu").onclick = () => showMenu(byID("menu").getAttribute("aria-expanded") !== "true");
addEventListener("popstate", followAddress);
addEventListener("click", ({ target }) => {
  const link = target instanceof Element && target.closest("a");
  if (!link) return;
  rememberSearch();
  if (link.href !== location.href) return;
  // A link to the present address adds no entry to the history, and must still lead to its step.
  if (state.query) history.pushState(null, "", link.href);
  followAddress();
});
listenToKeys(endSearch, openFirstHit);
setInterval(() => {
  render(); // a session may have fallen quiet
  refreshAges();
}, 15_000);
followAddress();
connect(takeOverview, (connection) => {
  state.connection = connection;
  render();
});
