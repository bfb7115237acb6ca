// The page's two ways to the robot: the live socket, and plain requests.

const listeners = new Map();
let live;

export const openSocket = (path) => new WebSocket(`${location.origin.replace("http", "ws")}/api/${path}`);

export function on(kind, listener) {
  listeners.set(kind, [...(listeners.get(kind) ?? []), listener]);
}

export function emit(event) {
  for (const listener of listeners.get(event.event) ?? []) listener(event);
}

export function command(fields) {
  if (live?.readyState === WebSocket.OPEN) live.send(JSON.stringify(fields));
}

export function connect() {
  live = openSocket("live");
  live.onmessage = (message) => emit(JSON.parse(message.data));
  live.onclose = () => {
    emit({ event: "status", state: "connecting" });
    setTimeout(connect, 1000);
  };
}

export async function ask(path, body) {
  const posting = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, body ? posting : {});
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? `Orbi refused that (HTTP ${response.status}).`);
}
