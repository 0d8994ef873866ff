// The keyboard, and the buttons that do the same. index.html lists the keys.

import { byID } from "./dom.js";

/** @param {() => void} endSearch @param {() => void} openFirstHit */
export function listenToKeys(endSearch, openFirstHit) {
  const search = byID("search");
  const showKeys = () => /** @type {HTMLDialogElement} */ (byID("keys")).showModal();
  /** @type {Record<string, () => void>} */
  const keys = {
    j: () => moveFocus(1), k: () => moveFocus(-1), "]": () => moveSource(1), "[": () => moveSource(-1),
    n: () => click("main .flight, main .next"),
    o: () => click("#sources .overview"), t: switchTheme, "/": () => search.focus(), "?": showKeys, Escape: endSearch,
  };
  /** @type {Record<string, () => void>} */
  const inSearch = { ArrowDown: () => moveFocus(1), Enter: openFirstHit, Escape: () => { endSearch(); search.blur(); } };
  /** @type {Record<string, () => void>} */
  const onStop = { ...keys, ArrowDown: () => moveFocus(1), ArrowUp: () => moveFocus(-1) };
  addEventListener("keydown", (event) => {
    const table = event.target === search ? inSearch : document.activeElement?.matches(".stop") ? onStop : keys;
    const action = table[event.key];
    // On some keyboards a bracket needs AltGr, which counts as Ctrl and Alt.
    const isChord = event.metaKey || event.ctrlKey !== event.altKey;
    if (action && !isChord && !event.isComposing && !document.querySelector("dialog[open]")) {
      event.preventDefault();
      action();
    }
  });
  byID("show-keys").onclick = showKeys;
  byID("theme").onclick = switchTheme;
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
}

/** @param {string} selector */
function click(selector) {
  /** @type {HTMLElement | null} */ (document.querySelector(selector))?.click();
}

/** moveFocus starts at the first stop in view. @param {number} step */
function moveFocus(step) {
  const all = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("main .stop")]);
  const at = all.findIndex((stop) => stop === document.activeElement);
  const stop = at < 0 ? all.find((other) => other.getBoundingClientRect().top >= 0) : all[at + step];
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block: "nearest" });
}

/** @param {number} step */
function moveSource(step) {
  const links = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#sources a")]);
  links[links.findIndex((link) => link.hasAttribute("aria-current")) + step]?.click();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}
