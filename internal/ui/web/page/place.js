// The reader's place in a source, kept while its items are away: during a search, or a slow save of its file.

/**
 * A place is told by the first row in view, since the cards above the rows may change meanwhile.
 * @type {{first: string | null, top: number, focused: string | null | undefined} | undefined}
 */
let place;

function presentPlace() {
  const first = [...document.querySelectorAll("main .item")].find((item) => item.getBoundingClientRect().bottom > 0);
  return first && {
    first: scrollY > 0 ? first.getAttribute("data-row") : null, top: first.getBoundingClientRect().top,
    focused: document.activeElement?.closest(".item")?.getAttribute("data-row"),
  };
}

/** @param {() => void} drawPage */
export function keepingPlace(drawPage) {
  const before = presentPlace();
  drawPage();
  const showsItems = document.querySelector("main .item") !== null;
  if (before && !showsItems) {
    place = before;
    scrollTo(0, 0);
  } else if (place && showsItems) {
    const first = rowElement(place.first);
    scrollTo(0, first ? scrollY + first.getBoundingClientRect().top - place.top : 0);
    if (document.activeElement === document.body) rowElement(place.focused)?.focus({ preventScroll: true });
    forgetPlace();
  }
}

export function forgetPlace() {
  place = undefined;
}

/** @param {string | null | undefined} rowID */
export function rowElement(rowID) {
  return /** @type {HTMLElement | null} */ (document.querySelector(`[data-row="${rowID}"] .row`));
}
