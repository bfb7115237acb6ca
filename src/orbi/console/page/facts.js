// The fact table: search, confirm, correct and forget.

import { byId, element, tell } from "./dom.js";
import { ask, on } from "./link.js";

const KINDS = { semantic: "fact", procedural: "how to", self: "itself", episodic: "said" };
const note = byId("facts-note");
let latest = 0;
let typing;

async function act(path, body) {
  try {
    await ask(`memory/${path}`, body);
    await showFacts();
    byId("query").focus({ preventScroll: true });
  } catch (error) {
    tell(note, error.message, true);
  }
}

async function forget({ id }) {
  const going = await ask("memory/going-with", { id });
  const dialog = byId("erase");
  byId("erase-list").replaceChildren(...going.map((record) => element("li", {}, record.text)));
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && act("forget", { id });
  dialog.showModal();
}

function edit(fact, cell) {
  const box = element("input", { value: fact.text, ariaLabel: "Correction", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    if (box.value === fact.text) showFacts();
    else act("correct", { id: fact.id, text: box.value });
  };
  cell.replaceChildren(element("form", { className: "row", onsubmit }, box, element("button", {}, "Save")));
  box.focus();
}

function row(fact) {
  const details = [
    fact.speaker ?? fact.kind ?? KINDS[fact.vault],
    new Date(fact.time).toLocaleString([], { dateStyle: "medium", timeStyle: fact.speaker && "short" }),
    fact.manner,
    fact.superseded_by ? "superseded" : fact.confidence && `${Math.round(100 * fact.confidence)}% sure`,
  ];
  const cell = element(
    "td",
    {},
    element("p", { className: "text" }, fact.text),
    element("p", { className: "faint" }, details.filter(Boolean).join(" · ")),
  );
  const current = fact.confidence !== undefined && !fact.superseded_by;
  const actions = {
    Confirm: current && fact.confidence < 1 && (() => act("confirm", { id: fact.id })),
    Correct: current && (() => edit(fact, cell)),
    Forget: () => forget(fact).catch((error) => tell(note, error.message, true)),
  };
  const buttons = Object.entries(actions).flatMap(([label, onclick]) => (onclick ? element("button", { onclick }, label) : []));
  return element("tr", { className: fact.superseded_by ? "superseded" : "" }, cell, element("td", {}, ...buttons));
}

export async function showFacts() {
  const query = byId("query").value;
  const number = ++latest;
  try {
    const facts = await ask(`memory?${new URLSearchParams({ query, show: byId("show").value })}`);
    if (number !== latest) return;
    byId("facts").replaceChildren(...facts.map(row));
    const empty = query ? "Nothing matches." : "Nothing yet. Facts are drawn from what you say, once it has been quiet for a while.";
    tell(note, facts.length >= 100 ? "Search to see more than these 100." : facts.length ? "" : empty);
  } catch (error) {
    tell(note, error.message, true);
  }
}

byId("search").onsubmit = (event) => event.preventDefault();
byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(showFacts, 150);
};
on("cleared", () => (byId("memory").hidden ? byId("facts").replaceChildren() : showFacts()));
