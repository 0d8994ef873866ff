// The line to the server.

const retryAfter = 1000;

/**
 * connect reports each overview, and each change of the connection. A hidden page
 * hangs up, so that the server rests and the browser's few connections stay free.
 * @param {(overview: Overview) => void} onOverview @param {(connection: State["connection"]) => void} onTrouble
 */
export function connect(onOverview, onTrouble) {
  /** @type {EventSource | undefined} */
  let events;
  let retry = 0;
  const open = () => {
    events?.close();
    clearTimeout(retry);
    if (document.hidden) return;
    events = new EventSource("events");
    events.onmessage = (event) => onOverview(JSON.parse(event.data));
    events.onerror = () => {
      // The browser closes the stream by itself only if a server has answered with a refusal.
      onTrouble(events?.readyState === EventSource.CLOSED ? "refused" : "lost");
      events?.close();
      retry = setTimeout(open, retryAfter);
    };
  };
  document.addEventListener("visibilitychange", open);
  open();
}

/**
 * get returns undefined on a failure or an empty answer, since the next overview has the page ask again.
 * @template T @param {string} path @param {Record<string, string>} query @returns {Promise<T | undefined>}
 */
export async function get(path, query) {
  try {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`);
    return response.status === 200 ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}
