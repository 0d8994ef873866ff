// The reader's place in a source, kept while its items are away: during a search, or a slow save of its file.

/** @type {{top: number, rowID: string | undefined} | undefined} */
let place;

const showsItems = () => document.querySelector("main .item") !== null;

/** @param {() => void} drawPage */
export function keepingPlace(drawPage) {
  const showedItems = showsItems();
  const before = { top: scrollY, rowID: document.activeElement?.closest("[data-row]")?.getAttribute("data-row") ?? undefined };
  drawPage();
  if (showedItems && !showsItems()) {
    place = before;
    scrollTo(0, 0);
  } else if (place && showsItems()) {
    scrollTo(0, place.top);
    if (document.activeElement === document.body) rowElement(place.rowID)?.focus({ preventScroll: true });
    forgetPlace();
  }
}

export function forgetPlace() {
  place = undefined;
}

/** @param {string | undefined} rowID */
export function rowElement(rowID) {
  return /** @type {HTMLElement | null} */ (document.querySelector(`[data-row="${rowID}"] .row`));
}
