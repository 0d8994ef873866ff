// Draws trees into the document. An element that stays is changed in place, so it keeps its focus and scroll.

/**
 * h describes an element. A string child is always text. Three attributes are special:
 * "key" names an element among its siblings, "html" is cleaned Markdown from the server, and "on…" is a handler.
 * @param {string} tag @param {Record<string, unknown>} attributes @param {...Child} children @returns {Tree}
 */
export function h(tag, attributes = {}, ...children) {
  return { tag, attributes, children };
}

/**
 * lazy is an element that is built only when the values that it shows have changed.
 * @param {string} tag @param {string} key @param {unknown} values @param {() => Tree} build @returns {Tree}
 */
export function lazy(tag, key, values, build) {
  return { tag, attributes: { key }, children: [], signature: JSON.stringify(values), build };
}

/** @type {WeakMap<Node, {key: string, signature?: string, attributes: Record<string, unknown>}>} */
const drawn = new WeakMap();

/** @param {Element} parent @param {...Child} children */
export function draw(parent, ...children) {
  const focused = document.activeElement;
  drawChildren(parent, children);
  // Moving an element takes its focus away.
  if (focused instanceof HTMLElement && focused.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/** @param {Child[]} children @param {(Tree | string)[]} flat */
function flatten(children, flat = []) {
  for (const child of children) {
    if (Array.isArray(child)) flatten(child, flat);
    else if (child) flat.push(child);
  }
  return flat;
}

/** @param {Element} parent @param {Child[]} children */
function drawChildren(parent, children) {
  const unused = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.key, node]));
  /** @type {Map<string, number>} */
  const counts = new Map();
  const nodes = flatten(children).map((child) => {
    const name = typeof child === "string" ? "#text" : `${child.tag} ${child.attributes.key ?? ""}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    const key = `${name} ${counts.get(name)}`;
    const old = unused.get(key);
    unused.delete(key);
    return typeof child === "string" ? drawText(old, key, child) : drawElement(old, key, child);
  });
  for (const node of unused.values()) node.remove();
  const staying = longestInOrder([...parent.childNodes], nodes);
  let place = parent.firstChild;
  for (const node of nodes) {
    if (staying.has(node) || node === place) place = node.nextSibling;
    else parent.insertBefore(node, place);
  }
}

/**
 * longestInOrder returns the most nodes that can stay where they are. The browser
 * keeps the scroll by an element in view, and loses it if that element is moved.
 * @param {ChildNode[]} present @param {ChildNode[]} wanted
 */
function longestInOrder(present, wanted) {
  const places = new Map(present.map((node, at) => [node, at]));
  /** @typedef {{node: ChildNode, at: number, before: Run | undefined}} Run */
  /** For each length, the run of that length that ends earliest. @type {Run[]} */
  const runs = [];
  for (const node of wanted) {
    const at = places.get(node);
    if (at === undefined) continue;
    const length = runs.findLastIndex((run) => run.at < at) + 1;
    runs[length] = { node, at, before: runs[length - 1] };
  }
  const staying = new Set();
  for (let run = runs.at(-1); run; run = run.before) staying.add(run.node);
  return staying;
}

/** @param {ChildNode | undefined} old @param {string} key @param {string} text */
function drawText(old, key, text) {
  const node = old ?? document.createTextNode(text);
  if (node.nodeValue !== text) node.nodeValue = text;
  drawn.set(node, { key, attributes: {} });
  return node;
}

/** @param {ChildNode | undefined} old @param {string} key @param {Tree} tree */
function drawElement(old, key, tree) {
  const element = old instanceof HTMLElement ? old : document.createElement(tree.tag);
  const before = drawn.get(element);
  if (tree.build && before?.signature === tree.signature) return element;
  const { attributes, children } = tree.build?.() ?? tree;
  for (const name of Object.keys({ ...before?.attributes, ...attributes })) {
    if (attributes[name] !== before?.attributes[name]) setAttribute(element, name, attributes[name]);
  }
  drawn.set(element, { key, signature: tree.signature, attributes });
  if (attributes.html === undefined) drawChildren(element, children);
  return element;
}

/** @param {HTMLElement} element @param {string} name @param {unknown} value */
function setAttribute(element, name, value) {
  if (name === "key") return;
  if (name === "html") {
    element.innerHTML = String(value ?? "");
    for (const link of element.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  } else if (name.startsWith("on")) {
    Object.assign(element, { [name]: value });
  } else if (value === undefined || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : String(value));
  }
}

/** @param {string} id */
export function byID(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
