// Which of a source's new items is which of its old ones, so that an open or focused row stays so.

let lastID = 0;

/** An item is known by its text, else by its todo, else by the item before it. @param {Row[]} old @param {Item[]} items @returns {Row[]} */
export function followRows(old, items) {
  /** @type {(string | undefined)[]} */
  const ids = [];
  const taken = new Set();
  /** @param {(item: Item) => string | undefined} nameOf */
  const pairBy = (nameOf) => {
    const free = Map.groupBy(old.filter((row) => !taken.has(row.rowID) && nameOf(row)), nameOf);
    items.forEach((item, at) => taken.add(ids[at] ??= free.get(nameOf(item))?.shift()?.rowID));
  };
  pairBy((item) => `${item.heading}\n${item.text}`);
  pairBy((item) => item.text);
  pairBy((item) => item.todo);
  const follower = new Map(old.map((row, at) => [old[at - 1]?.rowID, row.rowID]));
  return items.map((item, at) => {
    const inPlace = follower.get(ids[at - 1]);
    const rowID = (ids[at] ??= inPlace && !taken.has(inPlace) ? inPlace : `row${++lastID}`);
    taken.add(rowID);
    return { ...item, rowID };
  });
}
