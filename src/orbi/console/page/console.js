// Everything from the robot is put on the page as text, never as markup.

const KEPT_LINES = 500;
const [name, state, transcript, composer, words, send, stop] = [
  "name", "state", "transcript", "composer", "words", "send", "stop",
].map((id) => document.getElementById(id));
let socket;

const wording = {
  heard: (event) => event.text,
  said: (event) => event.text,
  tool: (event) => {
    const values = Object.values(event.arguments).map((value) => JSON.stringify(value));
    return `${event.name}(${values.join(", ")}) → ${event.result}`;
  },
  interrupted: () => "interrupted",
  notice: (event) => event.message,
  error: (event) => event.message,
};

function addLine(kind, text) {
  const following = transcript.scrollHeight - transcript.scrollTop < transcript.clientHeight + 60;
  const last = transcript.lastElementChild;
  if (kind === "said" && last?.className === "said") {
    last.append(` ${text}`);
  } else {
    transcript.append(Object.assign(document.createElement("p"), { className: kind, textContent: text }));
  }
  if (transcript.childElementCount > KEPT_LINES) transcript.firstElementChild.remove();
  if (following) transcript.scrollTop = transcript.scrollHeight;
}

function showState(now) {
  state.textContent = state.dataset.state = now;
  send.disabled = now === "connecting";
  stop.disabled = now === "connecting" || now === "idle";
}

function receive(event) {
  if (event.event === "hello") {
    document.title = name.textContent = event.name;
    transcript.replaceChildren();
  } else if (event.event === "state") {
    showState(event.state);
  } else if (Object.hasOwn(wording, event.event)) {
    addLine(event.event, wording[event.event](event));
  }
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/api/live`);
  socket.onmessage = (message) => receive(JSON.parse(message.data));
  socket.onclose = () => {
    showState("connecting");
    setTimeout(connect, 1000);
  };
}

composer.onsubmit = (event) => {
  event.preventDefault();
  socket.send(JSON.stringify({ do: "say", text: words.value }));
  words.value = "";
};
stop.onclick = () => socket.send(JSON.stringify({ do: "interrupt" }));
connect();
